import type { RunKey } from '../../recall/knowledge.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint } from '../../values/json.js';
import { randomId } from '../random-id.js';
import type { Batch, Journal, Lease, NewRun } from './store.js';

/** What a call needs of its run's lease. */
export interface LeaseGuard {
  /** Nothing if the lease is surely good. Otherwise a renewal, which rejects if the run has been taken. */
  renewIfStale(): Promise<void> | undefined;
  /** Tries a store call that is safe to repeat, for as long as the lease is good. */
  retry<Value>(attempt: () => Promise<Value>): Promise<Value>;
}

const RENEWALS_PER_LEASE = 3;
/** How long to keep trying when there is no lease yet, or it has no time limit. */
const RETRY_WITHOUT_TTL_MS = 3000;
const HANG_WITHOUT_TTL_MS = 30_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;

/** A lease runs on real time. `performance.now` stops while a machine sleeps, and `Date.now` can be set back. */
const readClocks = () => ({ wall: Date.now(), steady: performance.now() });

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const isTransient = (error: unknown) =>
  !(error instanceof SignalboxError) || (error.code === 'store-failed' && error.retryable);
const hasCode = (error: unknown, code: string) => error instanceof SignalboxError && error.code === code;
const leaseLost = ({ runId }: RunKey) =>
  new SignalboxError('run-locked', `The run "${runId}" is no longer held by this lease.`, {
    retryable: false,
  });

/** Writes one run's journal under its lease. It renews the lease, and stores each batch once whatever replies are lost. */
export class JournalWriter implements LeaseGuard {
  readonly #journal: Journal;
  readonly #onLost: (error: unknown) => void;
  #lease: Lease | undefined;
  /** When the last write that succeeded was sent. */
  #renewedAt = readClocks();
  #writing: Promise<void> | undefined;
  #renewals: ReturnType<typeof setInterval> | undefined;
  /** False for a borrowed lease, whose age is unknown until it is renewed. */
  #knowsAge = true;
  #stopped = false;

  /** `onLost` hears of a renewal that has failed for good. */
  constructor(journal: Journal, onLost: (error: unknown) => void = () => {}) {
    this.#journal = journal;
    this.#onLost = onLost;
  }

  get lease(): Lease | undefined {
    return this.#lease;
  }

  create(run: NewRun, first: Batch): Promise<void> {
    const token = randomId();
    let wasRepeated = false;
    const attempt = (isRepeat: boolean) => {
      wasRepeated = isRepeat;
      return this.#hold(() => this.#journal.create(run, first, token));
    };
    return this.#write(() =>
      this.retry(attempt).catch((error) => {
        if (!wasRepeated || !hasCode(error, 'run-exists')) throw error;
        return this.#reclaim({ scope: run.scope, runId: run.runId }, first, error);
      }),
    );
  }

  acquire(run: RunKey): Promise<void> {
    return this.#write(() => this.#limitTime(this.#hold(() => this.#journal.acquire(run))));
  }

  /** Renews a lease that another process took and will give back. */
  borrow(lease: Lease): this {
    this.#keep(lease);
    this.#knowsAge = false;
    return this;
  }

  append(batch: Batch): Promise<void> {
    return this.#write(() =>
      this.retry(async (isRepeat) => {
        const [lease, sentAt] = [this.#lease as Lease, readClocks()];
        if (isRepeat && batch.entries.length > 0)
          return this.#hold(() => appendAgain(this.#journal, lease, batch, (next) => this.#keep(next)));
        await this.#journal.append(lease, batch);
        this.#renewedAt = sentAt;
        this.#knowsAge = true;
      }),
    );
  }

  renewIfStale(): Promise<void> | undefined {
    const ttlMs = this.#lease?.ttlMs ?? Infinity;
    const isFresh = this.#knowsAge && this.#age < ttlMs * (1 - 1 / RENEWALS_PER_LEASE);
    return isFresh ? undefined : this.#renew();
  }

  async retry<Value>(attempt: (isRepeat: boolean) => Promise<Value>): Promise<Value> {
    const giveUpAt = performance.now() + (this.#lease?.ttlMs ?? RETRY_WITHOUT_TTL_MS);
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        return await this.#limitTime(attempt(pause > FIRST_PAUSE_MS));
      } catch (error) {
        if (!isTransient(error) || performance.now() >= giveUpAt || this.#hasLapsed) throw error;
        // The pause varies, so that the runs of a process do not all come back to the store at once.
        await sleep(pause * (0.75 + Math.random() / 2));
        if (this.#stopped) throw error;
      }
    }
  }

  stopRenewing(): void {
    this.#stopped = true;
    clearInterval(this.#renewals);
  }

  /** Never rejects: a lease that cannot be given back expires. */
  async release(): Promise<void> {
    this.stopRenewing();
    if (!this.#lease) return this.#writing?.catch(() => {});
    const releasing = this.#limitTime(this.#journal.release(this.#lease)).catch(() => {});
    if (!this.#hasLapsed) await releasing;
  }

  get #age(): number {
    const now = readClocks();
    return Math.max(now.wall - this.#renewedAt.wall, now.steady - this.#renewedAt.steady);
  }

  /** Only the steady clock can make a run give up, so setting the wall clock never does. */
  get #hasLapsed(): boolean {
    return performance.now() - this.#renewedAt.steady > (this.#lease?.ttlMs ?? Infinity);
  }

  /** An earlier try may have created the run. Its lease was lost with its reply, and can be taken when it lapses. */
  async #reclaim(run: RunKey, first: Batch, runExists: unknown): Promise<void> {
    const isUntouched = async () =>
      fingerprint(await this.retry(() => this.#journal.readEntries(run))) === fingerprint(first.entries);
    if (!(await isUntouched())) throw runExists;
    const giveUpAt = performance.now() + HANG_WITHOUT_TTL_MS;
    while (!this.#lease) {
      if (this.#stopped || performance.now() >= giveUpAt) throw leaseLost(run);
      await sleep(LONGEST_PAUSE_MS);
      await this.#limitTime(this.#hold(() => this.#journal.acquire(run))).catch(() => {});
    }
    if (!(await isUntouched())) throw leaseLost(run);
  }

  async #hold(take: () => Promise<Lease>): Promise<void> {
    const sentAt = readClocks();
    const lease = await take();
    if (this.#stopped) return this.#journal.release(lease);
    this.#renewedAt = sentAt;
    this.#keep(lease);
  }

  #keep(lease: Lease): void {
    this.#lease = lease;
    if (lease.ttlMs === undefined || this.#renewals || this.#stopped) return;
    this.#renewals = setInterval(() => this.#renew().catch(() => {}), lease.ttlMs / RENEWALS_PER_LEASE);
    // Renewing a lease is no reason to keep a process alive.
    this.#renewals.unref?.();
  }

  /** Any write renews the lease. So while one hangs, nothing else is sent, and the lease lapses. */
  #renew(): Promise<void> {
    const renewal = this.#writing ?? this.append({ entries: [], events: [] });
    renewal.catch(this.#onLost);
    return renewal;
  }

  /** Writes go one at a time. One that waits for another fails with it. */
  #write(write: () => Promise<void>): Promise<void> {
    const writing = (this.#writing ? this.#writing.then(write) : write()).finally(() => {
      if (this.#writing === writing) this.#writing = undefined;
    });
    this.#writing = writing;
    return writing;
  }

  /** It counts the ticks of an interval, so that a process that was frozen first gets to read a reply that has come. */
  #limitTime<Value>(call: Promise<Value>): Promise<Value> {
    const ttlMs = this.#lease?.ttlMs;
    const limitMs = ttlMs === undefined ? HANG_WITHOUT_TTL_MS : 2 * ttlMs;
    return new Promise((resolve, reject) => {
      let ticks = 0;
      const timer = setInterval(() => {
        if (++ticks < 2) return;
        clearInterval(timer);
        reject(
          new SignalboxError('store-failed', `It did not answer within ${limitMs} ms.`, { retryable: false }),
        );
      }, limitMs / 2);
      call.finally(() => clearInterval(timer)).then(resolve, reject);
    });
  }
}

/**
 * Appends a batch that an earlier try may have stored, or may still store. Returns the lease to go on with.
 * `onAcquire` gets a new lease at once: if the store fails again, the next try must give that one back.
 */
export async function appendAgain(
  journal: Journal,
  lease: Lease,
  batch: Batch,
  onAcquire?: (lease: Lease) => void,
): Promise<Lease> {
  const readSince = async () => (await journal.readEntries(lease)).slice(batch.position);
  const isBatch = (entries: unknown[]) =>
    fingerprint(entries.slice(0, batch.entries.length)) === fingerprint(batch.entries);
  try {
    if (journal.idempotent) return await journal.append(lease, batch).then(() => lease);

    // Only a new lease can shut the earlier try out.
    await journal.release(lease);
    const next = await journal.acquire({ scope: lease.scope, runId: lease.runId });
    onAcquire?.(next);
    try {
      const since = await readSince();
      if (since.length === 0) await journal.append(next, batch);
      else if (since.length > batch.entries.length || !isBatch(since)) throw leaseLost(lease);
      return next;
    } catch (error) {
      await journal.release(next).catch(() => {});
      throw error;
    }
  } catch (error) {
    // The run's last batch was stored, and another caller has taken the run since. This holder has no more to write.
    const wasLast = (batch.status ?? 'running') !== 'running';
    if (wasLast && hasCode(error, 'run-locked') && isBatch(await readSince())) return lease;
    throw error;
  }
}
