import * as z from 'zod/mini';
import type { RunEvent } from '../machines/run-event.js';
import { requireShape } from '../values/check-shape.js';
import { clone } from '../values/json.js';
import { findRun, throwStoreFailure } from './store/read-journal.js';
import type { RunSummary, Store } from './store/store.js';

export const RECORDING_FORMAT = 'xstate-signalbox/run';
export const RECORDING_VERSION = 1;

/** A whole run as one JSON value. It holds the task, its attachments, and all that the run's functions returned. */
export interface Recording {
  format: typeof RECORDING_FORMAT;
  /** Later releases read every earlier version. */
  version: number;
  run: RunSummary;
  /** The journal. Its shape is private. */
  entries: unknown[];
  events: RunEvent[];
  /** For a fork, the run that it started from, if that is still stored. It has the actions of the reused work. */
  origin?: Recording;
}

/**
 * Reads a whole run from its store, for `replayRun`, `signalbox check` or a bug report. Throws `run-not-found`.
 *
 * @example
 * const recording = await exportRun(team.store, runId, { scope: 'acme' });
 * await writeFile('test/recordings/double-charge.json', JSON.stringify(recording));
 */
export async function exportRun(
  store: Store,
  runId: string,
  options: { scope?: string } = {},
): Promise<Recording> {
  const { scope = '' } = requireShape(
    z.object({ scope: z.optional(z.string()) }),
    options,
    'export options',
    'invalid-options',
  );
  return clone(await readWhole(store, await findRun(store, { runId, scope }), []));
}

/** `forks` guards against a circle, which a deleted run's id can close if it is used again. */
async function readWhole(store: Store, run: RunSummary, forks: string[]): Promise<Recording> {
  const key = { runId: run.runId, scope: run.scope };
  const events = await store.journal.readEvents(key).catch(throwStoreFailure);
  const entries = await store.journal.readEntries(key).catch(throwStoreFailure);
  const recording: Recording = { format: RECORDING_FORMAT, version: RECORDING_VERSION, run, entries, events };
  const runId = events[0]?.type === 'run.started' ? events[0].forkOf : undefined;
  if (runId === undefined || forks.includes(runId)) return recording;
  const origin = await store.journal.find({ ...key, runId }).catch(throwStoreFailure);
  return origin ? { ...recording, origin: await readWhole(store, origin, [...forks, run.runId]) } : recording;
}
