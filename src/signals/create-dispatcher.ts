import * as z from 'zod/mini';
import { requireShape } from '../values/check-shape.js';
import { clone } from '../values/json.js';
import { admitSignal, type SignalRules, type SignalState } from './admit-signal.js';
import { gatherConsensus, tallySignals } from './gather-consensus.js';
import { Mailbox } from './mailbox.js';
import { parseSignal, stamp } from './parse-signal.js';
import { readSignals } from './read-signals.js';
import type { RoutedSignal, Routing, Signal } from './signal.js';

/** Routes signals between named peers in memory, by the rules of a team but without one. */
export interface Dispatcher {
  /** Throws on an invalid or oversized signal. */
  send(from: string, signal: Signal): Routing;
  /** Takes the signals that have come for a peer. */
  read(peer: string): RoutedSignal[];
  /** Starts a new round, and returns what a coordinator would have heard of this one, consensus gathered. */
  endRound(): RoutedSignal[];
}

const optionsSchema = z.object({ peers: z.array(z.string()) });

/** A dispatcher for these peers. Each limit that is not given is off. */
export function createDispatcher(options: Pick<SignalRules, 'peers'> & Partial<SignalRules>): Dispatcher {
  requireShape(optionsSchema, options, 'dispatcher options', 'invalid-options');
  const rules: SignalRules = {
    peers: options.peers,
    maxSignals: options.maxSignals ?? Number.POSITIVE_INFINITY,
    maxRecipients: options.maxRecipients ?? Number.POSITIVE_INFINITY,
    broadcast: options.broadcast ?? true,
  };
  const inboxes = new Map(rules.peers.map((peer) => [peer, new Mailbox()]));
  let state: SignalState | undefined;
  let sent = 0;
  let round = 0;

  return {
    send(from, signal) {
      const { state: next, ...routing } = admitSignal(
        state,
        stamp(parseSignal(signal), `s${++sent}`, from),
        rules,
      );
      state = next;
      for (const peer of routing.recipients) inboxes.get(peer)?.add(routing.signal);
      return clone(routing);
    },
    read: (peer) => clone(inboxes.get(peer)?.take() ?? []),
    endRound() {
      const { heard, votes } = readSignals(state);
      state = undefined;
      const tallies = gatherConsensus(votes, `r${++round}.`);
      return clone([...heard, ...tallies.flatMap(tallySignals)]);
    },
  };
}
