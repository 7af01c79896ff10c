import * as z from 'zod/mini';
import { requireShape } from '../values/check-shape.js';
import { clone } from '../values/json.js';
import { admitSignal, type SignalRules, type SignalState } from './admit-signal.js';
import { gatherConsensus, tallySignals } from './gather-consensus.js';
import { Mailbox } from './mailbox.js';
import { parseSignal, stamp } from './parse-signal.js';
import { readSignals } from './read-signals.js';
import type { RoutedSignal, Routing, Signal } from './signal.js';

/** Routes signals between named peers in memory. It follows a team's rules and needs no team. */
export interface Dispatcher {
  /** Throws on an invalid or oversized signal. */
  send(from: string, signal: Signal): Routing;
  /** Returns a peer's unread signals, and marks them as read. */
  read(peer: string): RoutedSignal[];
  /** Ends the round and starts a new one. Returns the signals that a coordinator would get, with the votes counted. */
  endRound(): RoutedSignal[];
}

const optionsSchema = z.object({ peers: z.array(z.string()) });

/**
 * Creates a dispatcher for these peers. A limit applies only if you give it.
 *
 * @example
 * const dispatcher = createDispatcher({ peers: ['writer', 'reader'] });
 * dispatcher.send('writer', { type: 'signal.attention', to: 'reader', summary: 'The table is locked' });
 * const [signal] = dispatcher.read('reader');
 */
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
