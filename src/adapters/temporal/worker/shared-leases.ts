import { JournalWriter, type LeaseGuard } from '../../../runtime/store/journal-writer.js';
import type { Journal, Lease } from '../../../runtime/store/store.js';

/** Renews the lease of each run that has a call on this worker. The calls of one run share one renewal. */
export class SharedLeases {
  readonly #journal: Journal;
  readonly #inUse = new Map<string, { calls: number; writer: JournalWriter }>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  async during<Value>(lease: Lease, call: (guard: LeaseGuard) => Promise<Value>): Promise<Value> {
    // If the lease is lost, a call finds out before it starts anything, and the workflow at its next commit.
    const shared = this.#inUse.get(lease.token) ?? {
      calls: 0,
      writer: new JournalWriter(this.#journal).borrow(lease),
    };
    shared.calls++;
    this.#inUse.set(lease.token, shared);
    try {
      return await call(shared.writer);
    } finally {
      if (--shared.calls === 0) {
        shared.writer.stopRenewing();
        this.#inUse.delete(lease.token);
      }
    }
  }
}
