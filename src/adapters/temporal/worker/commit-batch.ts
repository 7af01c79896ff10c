import type { Entry } from '../../../runtime/core/entry.js';
import { describeNewRun } from '../../../runtime/prepare-run.js';
import { appendAgain } from '../../../runtime/store/journal-writer.js';
import type { Batch, Journal, JournalEntry, Lease } from '../../../runtime/store/store.js';
import { SignalboxError } from '../../../values/error.js';
import { fingerprint } from '../../../values/json.js';
import type { Commit, Committed } from '../protocol.js';

type Written = Committed & { lease: Lease };

/** Stores a batch once, however often the activity is tried. */
export async function commitBatch(
  journal: Journal,
  { lease, token, batch }: Commit,
  attempt: number,
): Promise<Written> {
  if (!lease) return createRun(journal, batch, token, attempt);
  if (journal.idempotent) {
    return appendUnlessBehind(journal, lease, batch).catch((error) => {
      throw isLocked(error) ? final(error) : error;
    });
  }
  if (attempt > 1) return { lease: await appendAgain(journal, lease, batch) };
  await journal.append(lease, batch);
  return { lease };
}

/** The batch's position may hold an earlier try of this batch, or a batch of a workflow task that was lost. */
async function appendUnlessBehind(journal: Journal, lease: Lease, batch: Batch): Promise<Written> {
  try {
    await journal.append(lease, { ...batch, refuseRepeat: true });
    return { lease };
  } catch (error) {
    if (!isLocked(error) || batch.position === undefined) throw error;
    const since = (await journal.readEntries(lease)).slice(batch.position);
    // Any other holder begins with a `resume`.
    const isOurs = since.length > 0 && countResumes(since) <= countResumes(batch.entries);
    const isStored = startsWith(since, batch);
    // A lost task may have stored this very batch and gone on, even to the end of the run.
    if (isOurs && (!isStored || since.length > batch.entries.length)) return { lease, isBehind: true };
    if (!isStored) throw error;
    return { lease: await appendAgain(journal, lease, batch) };
  }
}

async function createRun(journal: Journal, first: Batch, token: string, attempt: number): Promise<Written> {
  const { config } = first.entries[0] as Extract<Entry, { type: 'start' }>;
  const run = { scope: config.scope, runId: config.runId };
  // An earlier try may have created the run. Its lease is lost with its reply, and can be taken once it expires.
  const mayBeOurs = attempt > 1 && !journal.idempotent;
  if (mayBeOurs && fingerprint(await journal.readEntries(run)) === fingerprint(first.entries))
    return { lease: await journal.acquire(run) };
  const lease = await journal.create(describeNewRun(journal, config, first), first, token);
  // A workflow task that was lost had the same token, and may have created the run with another batch.
  const isBehind = journal.idempotent && !startsWith(await journal.readEntries(run), first);
  return { lease, ...(isBehind && { isBehind }) };
}

const startsWith = (stored: JournalEntry[], { entries }: Batch) =>
  fingerprint(stored.slice(0, entries.length)) === fingerprint(entries);

const countResumes = (entries: JournalEntry[]) => entries.filter(({ type }) => type === 'resume').length;

const isLocked = (error: unknown): error is SignalboxError =>
  error instanceof SignalboxError && error.code === 'run-locked';

export const final = ({ code, message }: SignalboxError) =>
  new SignalboxError(code, message, { retryable: false });
