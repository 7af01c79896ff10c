import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { aName } from '../run-options.js';
import { readBackend, throwStoreFailure } from './read-journal.js';
import type { Journal, RunSummary, Store } from './store.js';

const RUNS_PER_PAUSE = 100;

type Target = { scope: string; runId?: string };

/**
 * Removes a run with its task, steps, answers and knowledge. Deleting one that is not there does nothing.
 * Throws `run-locked` while the run is being driven.
 */
export async function deleteRun(
  store: Store,
  runId: string,
  options: { scope?: string } = {},
): Promise<void> {
  // A missing id must never widen into the whole scope.
  await remove(store, {
    runId: requireShape(aName, runId, 'run id', 'invalid-options'),
    scope: options.scope ?? '',
  });
}

/** Removes every run of a scope, and all that was learned from them. Throws `run-locked` while one is being driven. */
export async function deleteScope(store: Store, scope: string): Promise<void> {
  await remove(store, { scope: requireShape(aName, scope, 'scope', 'invalid-options') });
}

/** The journal goes first, since it may refuse. If the rest then fails, calling again finishes the job. */
async function remove(store: Store, target: Target): Promise<void> {
  await refuseRunsOnBackend(store.journal, target).catch(throwStoreFailure);
  await store.journal.delete(target).catch(throwStoreFailure);
  await store.knowledge.delete(target).catch(throwStoreFailure);
}

/** A run on Temporal is alive without a lease: nobody renews it while the run waits for a free worker. */
async function refuseRunsOnBackend(journal: Journal, target: Target): Promise<void> {
  let checked = 0;
  for await (const run of listRunning(journal, target)) {
    const backend = await readBackend(journal, run).catch(skipUnreadable);
    if (backend) {
      const message = `The run "${run.runId}" is in progress on ${backend}. Cancel it or let it end, and then delete it.`;
      throw new SignalboxError('run-locked', message);
    }
    // A store may answer without ever giving other work a turn.
    if (++checked % RUNS_PER_PAUSE === 0) await new Promise((resolve) => setTimeout(resolve));
  }
}

async function* listRunning(journal: Journal, { scope, runId }: Target): AsyncGenerator<RunSummary> {
  if (runId !== undefined || !journal.search) {
    const runs = runId === undefined ? await journal.list({ scope }) : [await journal.find({ scope, runId })];
    for (const run of runs) if (run?.status === 'running') yield run;
    return;
  }
  let after: RunSummary | undefined;
  do {
    const page = await journal.search({ scope, status: 'running', after, limit: RUNS_PER_PAUSE });
    yield* page;
    after = page[RUNS_PER_PAUSE - 1];
  } while (after);
}

/** It must stay possible to delete a run whose journal is damaged. */
function skipUnreadable(error: SignalboxError): undefined {
  if (error.retryable && error.code !== 'unsupported-format') throw error;
}
