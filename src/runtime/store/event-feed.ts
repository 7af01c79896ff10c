import type { RunEvent } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import { SignalboxError } from '../../values/error.js';
import { clone } from '../../values/json.js';
import { clearRealTimeout, setRealTimeout } from '../event-loop.js';
import { onAbort } from '../on-abort.js';
import { nameOfRun } from './held-runs.js';
import { runNotFound, throwStoreFailure } from './read-journal.js';
import { requireMember } from './require-member.js';
import type { EventCursor, RunStatus, RunUpdate, Store } from './store.js';

const POLL_MS = 200;
/** How long the store may fail before its followers hear of it. */
const OUTAGE_LIMIT_MS = 30_000;

/** One reader of one run. */
class Follower {
  /** The last event that it has been given. */
  seq: number;
  unread: RunEvent[] = [];
  /** Progress from this process that came before the stored events that it follows. */
  early: RunEvent[] = [];
  hasPolled = false;
  readonly pastWaits: boolean;
  end: { error?: unknown } | undefined;
  wake = (): void => {};

  constructor(afterSeq: number, pastWaits: boolean) {
    this.pastWaits = pastWaits;
    this.seq = afterSeq;
  }

  add(events: RunEvent[], status: RunStatus): void {
    if (this.end) return;
    const isLast = status !== 'running' && !(status === 'waiting' && this.pastWaits);
    for (const event of events) if (event.seq > this.seq) this.unread.push(event);
    this.seq = this.unread.at(-1)?.seq ?? this.seq;
    if (isLast) this.end = {};
    if (isLast || this.unread.length > 0) this.wake();
  }

  stop(error: unknown): void {
    this.end ??= { error };
    this.wake();
  }
}

const byStore = new WeakMap<Store, EventFeed>();

/**
 * Brings stored events to every follower in this process. One query at a time serves them all, so the load on the
 * store does not grow with their number. A run that this process drives hands its events over directly.
 */
export class EventFeed {
  readonly #store: Store;
  readonly #followed = new Map<string, { run: RunKey; followers: Set<Follower> }>();
  /** For each run that this process drives, the last stored event that it has published. */
  readonly #published = new Map<string, number>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isPolling = false;
  #isWanted = false;
  #fullPollAt = 0;
  #failingSince: number | undefined;

  static of(store: Store): EventFeed {
    if (!byStore.has(store)) byStore.set(store, new EventFeed(store));
    return byStore.get(store) as EventFeed;
  }

  private constructor(store: Store) {
    this.#store = store;
  }

  /** The events past `afterSeq`, until the run ends, or waits unless `pastWaits`. An abort ends the iteration. */
  async *follow(
    { scope, runId, afterSeq }: EventCursor,
    { abortSignal, pastWaits = false }: { abortSignal?: AbortSignal; pastWaits?: boolean } = {},
  ): AsyncGenerator<RunEvent, void> {
    requireMember(this.#store.journal.poll, 'journal.poll', 'Following a run');
    const name = nameOfRun({ scope, runId });
    const follower = new Follower(afterSeq, pastWaits);
    const followed = this.#followed.get(name) ?? { run: { scope, runId }, followers: new Set() };
    this.#followed.set(name, followed);
    followed.followers.add(follower);
    const stopListening = abortSignal && onAbort(abortSignal, () => follower.stop(undefined));
    this.#pollSoon();
    try {
      while (!abortSignal?.aborted && (!follower.end || follower.unread.length > 0)) {
        if (follower.unread.length === 0) await new Promise<void>((resolve) => (follower.wake = resolve));
        for (const event of follower.unread.splice(0)) if (!abortSignal?.aborted) yield clone(event);
      }
      if (follower.end?.error) throw follower.end.error;
    } finally {
      stopListening?.();
      followed.followers.delete(follower);
      if (followed.followers.size === 0) this.#followed.delete(name);
      if (this.#followed.size === 0 && !this.#isWanted) clearRealTimeout(this.#timer);
    }
  }

  /** `afterSeq` is the last stored event before these. `isHeld` is false once the lease has been given back. */
  publish(cursor: EventCursor, events: RunEvent[], isHeld: boolean): void {
    const name = nameOfRun(cursor);
    const last = events.findLast(({ type }) => type !== 'progress');
    if (isHeld) this.#published.set(name, last?.seq ?? cursor.afterSeq);
    for (const follower of this.#followed.get(name)?.followers ?? []) {
      if (follower.hasPolled && follower.seq >= cursor.afterSeq) {
        follower.add(events, last && 'outcome' in last ? last.outcome.status : 'running');
      } else {
        follower.early.push(...events.filter(({ type }) => type === 'progress'));
        this.#pollSoon();
      }
    }
  }

  /** This process no longer drives the run. */
  release(run: RunKey): void {
    this.#published.delete(nameOfRun(run));
  }

  #pollSoon(): void {
    if (this.#isWanted) return;
    this.#isWanted = true;
    clearRealTimeout(this.#timer);
    if (!this.#isPolling) queueMicrotask(() => this.#poll());
  }

  async #poll(): Promise<void> {
    // A new follower gets a query at once. The others wait for their turn, which must come however many are new.
    const urgent = this.#isWanted && performance.now() - this.#fullPollAt < POLL_MS;
    if (!urgent) this.#fullPollAt = performance.now();
    this.#isWanted = false;
    this.#isPolling = true;
    const asked = [...this.#followed].flatMap(([name, { run, followers }]) => {
      const published = this.#published.get(name) ?? Infinity;
      const isBehind = ({ hasPolled, seq, early }: Follower) =>
        !hasPolled || early.length > 0 || (!urgent && seq < published);
      const behind = [...followers].filter((follower) => !follower.end && isBehind(follower));
      const afterSeq = behind.reduce((least, { seq }) => Math.min(least, seq), Infinity);
      return behind.length > 0
        ? [{ name, cursor: { ...run, afterSeq }, behind, early: behind.map(({ early }) => early.length) }]
        : [];
    });
    try {
      const updates =
        asked.length === 0
          ? []
          : await this.#store.journal.poll?.(asked.map(({ cursor }) => cursor)).catch(throwStoreFailure);
      const byName = new Map(updates?.map((update) => [nameOfRun(update), update]));
      for (const { name, cursor, behind, early } of asked)
        for (const [index, follower] of behind.entries())
          catchUp(follower, early[index] ?? 0, byName.get(name), cursor);
      this.#failingSince = undefined;
    } catch (error) {
      this.#failingSince ??= performance.now();
      const isFinal = error instanceof SignalboxError && !error.retryable;
      if (isFinal || performance.now() - this.#failingSince > OUTAGE_LIMIT_MS)
        for (const { behind } of asked) for (const follower of behind) follower.stop(error);
    }
    this.#isPolling = false;
    if (this.#isWanted) void this.#poll();
    else if (this.#followed.size > 0) this.#timer = setRealTimeout(() => this.#poll(), POLL_MS);
    else this.#failingSince = undefined;
  }
}

/** `heardBefore` counts the early progress from before the query, all of whose preceding events the query has found. */
function catchUp(follower: Follower, heardBefore: number, update: RunUpdate | undefined, run: RunKey): void {
  if (!update) return follower.stop(runNotFound(run));
  const lastSeq = update.events.at(-1)?.seq ?? 0;
  const due = follower.early.filter(({ seq }, index) => index < heardBefore || seq < lastSeq);
  follower.early.splice(0, due.length);
  follower.hasPolled = true;
  follower.add(
    [...update.events, ...due].sort((a, b) => a.seq - b.seq),
    update.status,
  );
}
