import type { Outcome } from '../machines/outcome.js';
import type { RunEvent } from '../machines/run-event.js';
import { addUsage, NO_USAGE, type Usage } from '../values/usage.js';
import { readCalls, type TracedCall } from './read-calls.js';
import { findRun, migrateEntries, throwStoreFailure } from './store/read-journal.js';
import type { RunSummary, Store } from './store/store.js';

/** The events of one type. */
export type RunEventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

/** A stored run, as its events and its journal tell it. Each list covers the whole tree, and `path` tells the teams apart. */
export interface Trace extends RunSummary {
  ticket: string;
  /** For a fork, the id of its origin. */
  forkOf?: string;
  phases: RunEventOf<'phase.changed'>[];
  /** The accepted digests, each with its substance and its thin mark. */
  digests: RunEventOf<'digest.accepted'>[];
  /** The refused tries. */
  rejected: RunEventOf<'digest.rejected'>[];
  signals: RunEventOf<'signal.routed'>[];
  /** Each model call, tool call and step, in the order in which they started. */
  calls: TracedCall[];
  /** Until the run ends or waits, only that of its finished delegations. */
  usage: Usage;
  /** Present when the run has ended or waits. */
  outcome?: Outcome;
  /** Every stored event, in order. */
  events: RunEvent[];
}

/**
 * Reads a run from its store, without the team's code. Throws `run-not-found`.
 *
 * @example
 * const { status, digests, rejected } = await readTrace(team.store, runId, { scope: 'acme' });
 */
export async function readTrace(
  store: Store,
  runId: string,
  options: { scope?: string } = {},
): Promise<Trace> {
  const run = { runId, scope: options.scope ?? '' };
  const summary = await findRun(store, run);
  const events = await store.journal.readEvents(run).catch(throwStoreFailure);
  const entries = await store.journal.readEntries(run).catch(throwStoreFailure);
  const all = <Type extends RunEvent['type']>(type: Type) =>
    events.filter((event): event is RunEventOf<Type> => event.type === type);

  const outcome =
    summary.status === 'running'
      ? undefined
      : (all('run.finished').at(-1) ?? all('run.waiting').at(-1))?.outcome;
  const { ticket = '', forkOf } = all('run.started')[0] ?? {};
  const finished = all('delegation.finished').filter(({ path }) => path.length === 1);
  return {
    ...summary,
    ticket,
    ...(forkOf !== undefined && { forkOf }),
    phases: all('phase.changed'),
    digests: all('digest.accepted'),
    rejected: all('digest.rejected'),
    signals: all('signal.routed'),
    calls: readCalls(migrateEntries(entries, run)),
    usage:
      outcome?.usage ?? finished.reduce((sum, { result }) => addUsage(sum, result.usage), { ...NO_USAGE }),
    ...(outcome && { outcome }),
    events,
  };
}
