import type { RunEvent } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { type Entry, JOURNAL_FORMAT } from '../core/entry.js';
import { migrateFormat1 } from './format-1.js';
import type { Journal, JournalEntry, RunSummary, Store } from './store.js';

/** What a replay needs. A finished run has no entries here, because its last event holds its outcome. */
export interface StoredRun {
  entries: Entry[];
  lastEvent: RunEvent | undefined;
}

export function runNotFound({ runId, scope }: RunKey): SignalboxError {
  const where = scope ? `in the scope "${scope}"` : 'without a scope';
  return new SignalboxError('run-not-found', `The store has no run "${runId}" ${where}.`);
}

export async function findRun(store: Store, run: RunKey): Promise<RunSummary> {
  const summary = await store.journal.find(run).catch(throwStoreFailure);
  if (!summary) throw runNotFound(run);
  return summary;
}

export function requireTeam({ runId, team }: Pick<RunSummary, 'runId' | 'team'>, expected: string): void {
  if (team === expected) return;
  throw new SignalboxError(
    'wrong-team',
    `The run "${runId}" belongs to the team "${team}", not to "${expected}".`,
  );
}

export async function readJournal({ journal }: Store, run: RunKey): Promise<StoredRun> {
  const lastEvent = (await journal.readEvents(run).catch(throwStoreFailure)).at(-1);
  if (lastEvent?.type === 'run.finished') return { entries: [], lastEvent };
  return { entries: migrateEntries(await journal.readEntries(run).catch(throwStoreFailure), run), lastEvent };
}

/** Stored entries in today's format. Each `start` or `resume` gives the format of the entries up to the next one. */
export function migrateEntries(stored: JournalEntry[], { runId }: Pick<RunKey, 'runId'>): Entry[] {
  let format: unknown = 'unknown';
  const refuse = () => {
    const message = `The journal of run "${runId}" has format ${format}, and this release reads formats 1 to ${JOURNAL_FORMAT}.`;
    throw new SignalboxError('unsupported-format', message);
  };
  if (stored.length === 0) refuse();
  return stored.map((entry) => {
    if (entry.type === 'start' || entry.type === 'resume') format = 'format' in entry ? entry.format : 1;
    if (format === 1) return migrateFormat1(entry);
    return format === JOURNAL_FORMAT ? (entry as Entry) : refuse();
  });
}

/** The backend that last took the run, unless it was a plain process. */
export async function readBackend(journal: Journal, run: RunKey): Promise<string | undefined> {
  const entries = migrateEntries(await journal.readEntries(run).catch(throwStoreFailure), run);
  return entries.findLast((entry) => entry.type === 'start' || entry.type === 'resume')?.backend;
}

/** A store may throw anything, and callers are promised one class of error. */
export function throwStoreFailure(error: unknown): never {
  if (error instanceof SignalboxError) throw error;
  throw new SignalboxError('store-failed', `The store failed: ${toReason(error, '').message}`, {
    cause: error,
  });
}
