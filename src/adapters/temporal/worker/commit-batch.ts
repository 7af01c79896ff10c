import type { Entry } from '../../../runtime/core/entry.js';
import { describeNewRun } from '../../../runtime/prepare-run.js';
import { appendAgain } from '../../../runtime/store/journal-writer.js';
import type { Batch, Journal, Lease } from '../../../runtime/store/store.js';
import { SignalboxError } from '../../../values/error.js';
import { fingerprint } from '../../../values/json.js';
import type { Commit } from '../protocol.js';

/** Stores a batch once, however often the activity is tried. Returns the lease to go on with. */
export async function commitBatch(
  journal: Journal,
  { lease, token, batch }: Commit,
  attempt: number,
): Promise<Lease> {
  if (!lease) return createRun(journal, batch, token, attempt);
  try {
    return attempt > 1
      ? await appendAgain(journal, lease, batch)
      : await journal.append(lease, batch).then(() => lease);
  } catch (error) {
    throw journal.idempotent && error instanceof SignalboxError && error.code === 'run-locked'
      ? final(error)
      : error;
  }
}

async function createRun(journal: Journal, first: Batch, token: string, attempt: number): Promise<Lease> {
  const { config } = first.entries[0] as Extract<Entry, { type: 'start' }>;
  const run = { scope: config.scope, runId: config.runId };
  // An earlier try may have created the run. Its lease is lost with its reply, and can be taken once it expires.
  const mayBeOurs = attempt > 1 && !journal.idempotent;
  if (mayBeOurs && fingerprint(await journal.readEntries(run)) === fingerprint(first.entries))
    return journal.acquire(run);
  return journal.create(describeNewRun(journal, config, first), first, token);
}

export const final = ({ code, message }: SignalboxError) =>
  new SignalboxError(code, message, { retryable: false });
