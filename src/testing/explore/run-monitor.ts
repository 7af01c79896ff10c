import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunEventOf } from '../../runtime/read-trace.js';
import { isUrgent, type RoutedSignal, type Signal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint } from '../../values/json.js';
import { assertInvariants } from '../invariants/assert-invariants.js';
import { placeOf, teamOfSignal } from '../invariants/read-events.js';
import type { FakeCall } from './fake-call.js';

type Routed = RunEventOf<'signal.routed'>;

/** The reasons with which the runtime stops a machine that has gone wrong. */
const BREAKDOWNS = ['stalled', 'not-accepted', 'journal-mismatch'];

function check(holds: boolean, message: () => string): void {
  if (!holds) throw new SignalboxError('invariant-broken', message());
}

const replaces = (newer: RoutedSignal, older: RoutedSignal) =>
  newer.from === older.from &&
  newer.type === older.type &&
  (newer.type === 'signal.confidence' || (newer.topic !== undefined && newer.topic === older.topic));

/** Checks what events alone cannot show, by comparing them with what the functions sent and were given. */
export class RunMonitor {
  readonly #concurrency: number;
  #heard: RunEvent[] = [];
  readonly #allCalls: FakeCall[] = [];
  #sinceCrash: FakeCall[] = [];
  /** The calls whose end is stored. */
  readonly #finished = new Set<string>();
  readonly #inboxes = new Map<FakeCall, string[]>();
  readonly #mustBeRouted: string[] = [];
  /** Sent since the run was last at rest. A crash may still lose these, and an abort may have come first. */
  #inFlight: string[] = [];
  #disturbed = false;
  #sent = 0;

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
  }

  hear(event: RunEvent): void {
    this.#heard.push(event);
  }

  noteCall(call: FakeCall): void {
    this.#allCalls.push(call);
    this.#sinceCrash.push(call);
  }

  /** Makes a signal distinct from every other. The app's are not awaited: it may speak as the run ends. */
  expect(signal: Signal, sender?: FakeCall): Signal {
    const summary = `Signal ${++this.#sent}`;
    if (sender && !this.#disturbed) this.#inFlight.push(summary);
    if (isUrgent(signal)) this.disturb();
    return { ...signal, summary };
  }

  /** Something has happened that may end a sender's work before its next signal is read. */
  disturb(): void {
    this.#disturbed = true;
  }

  /** A listener may have missed what was stored last, so the stored events take the place of those heard. */
  crash(stored: RunEvent[]): void {
    this.#inFlight = [];
    this.#sinceCrash = [];
    this.#heard = stored;
  }

  checkRest(open: FakeCall[]): void {
    this.#mustBeRouted.push(...this.#inFlight.splice(0));
    this.#disturbed = false;
    const again = open.find(({ key }) => this.#finished.has(key));
    check(!again, () => `Finished work never runs again: ${again?.label} did.`);
    // The policies that judge a plan are one effect, which ends with the last of them.
    for (const { key, replaced, hasEnded } of this.#sinceCrash)
      if (hasEnded && replaced.name !== 'policy') this.#finished.add(key);
    const specialists = open.filter((call) => call.replaced.name === 'execute');
    const working = specialists.filter((call) => call.canMove).length;
    check(working <= this.#concurrency, () => `${working} specialists are running, past the concurrency.`);
    for (const call of specialists) this.#readInbox(call);
  }

  checkEnd(events: RunEvent[], outcome: Outcome, timers: number): void {
    assertInvariants(events);
    const { code = '', message } = outcome.reason ?? {};
    check(!BREAKDOWNS.includes(code), () => `The machine broke down: ${message}`);
    const open = this.#allCalls.find((call) => call.isOpen);
    check(!open, () => `Nothing outlives the run: ${open?.label} was not aborted.`);
    check(timers === 0, () => 'Nothing outlives the run: a timer is still set.');
    this.#checkTrace(events, outcome);
    this.#checkSignals(
      events.filter((event) => event.type === 'signal.routed'),
      outcome,
    );
  }

  /** A specialist's inbox holds exactly what was routed to it since its digest was accepted, but for the replaced. */
  #readInbox(call: FakeCall): void {
    const { path, inbox } = call.args;
    const got = [...(this.#inboxes.get(call) ?? []), ...(inbox?.read() ?? []).map(({ summary }) => summary)];
    this.#inboxes.set(call, got);
    const [team, id] = [placeOf(path.slice(0, -1)), path.at(-1) as string];
    const since = this.#heard.findLastIndex(
      (event) => event.type === 'digest.accepted' && event.id === id && placeOf(event.path) === team,
    );
    const due = this.#heard
      .slice(since)
      .filter((event) => event.type === 'signal.routed')
      .filter((event) => teamOfSignal(event) === team && event.recipients.includes(id))
      .map((event) => event.signal)
      .filter(
        (signal, index, all) =>
          got.includes(signal.summary) || !all.slice(index + 1).some((newer) => replaces(newer, signal)),
      )
      .map((signal) => signal.summary);
    check(
      `${got}` === `${due}`,
      () => `A signal reaches its audience and no other: ${call.label} got [${got}], and was due [${due}].`,
    );
  }

  #checkTrace(events: RunEvent[], outcome: Outcome): void {
    const last = events.at(-1);
    check(
      last?.type === 'run.finished' && fingerprint(last.outcome) === fingerprint(outcome),
      () => 'The stored trace does not end in the outcome that the caller got.',
    );
    const unfinished = new Set<string>();
    for (const [index, event] of events.entries()) {
      const place = event.path.join(' > ');
      check(event.seq > (events[index - 1]?.seq ?? 0), () => `The seq ${event.seq} is out of order.`);
      if (event.type === 'delegation.finished') unfinished.delete(place);
      if (event.type !== 'delegation.started') continue;
      check(!unfinished.has(place), () => `"${place}" started twice.`);
      unfinished.add(place);
    }
    check(unfinished.size === 0, () => `"${[...unfinished][0]}" started and never finished.`);
  }

  #checkSignals(routed: Routed[], outcome: Outcome): void {
    for (const summary of this.#mustBeRouted) {
      const fates = routed.filter((event) => event.signal.summary === summary);
      const [first] = fates;
      check(
        first !== undefined && first.fate !== 'suppressed',
        () => `No distinct signal is lost: "${summary}" was.`,
      );
      check(fates.length === 1, () => `"${summary}" was routed ${fates.length} times.`);
      const { signal, reason } = first as Routed;
      check(!isUrgent(signal) || reason !== 'past-cap', () => `The urgent "${summary}" was held at the cap.`);
      if (signal.type !== 'signal.conflict' || first?.path.length !== 1 || reason === 'flood') continue;
      check(
        outcome.conflicts.some(({ id }) => id === signal.id),
        () => `The conflict "${summary}" is not in the outcome.`,
      );
    }
  }
}
