import * as z from 'zod/mini';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { nextTask } from '../event-loop.js';
import { aName } from '../run-options.js';
import { eachRun } from './list-runs.js';
import { readBackend, throwStoreFailure } from './read-journal.js';
import type { RunSummary, Store } from './store.js';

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

/**
 * Removes every turn of a conversation, with what was learned from them. Throws `run-locked`, and removes nothing,
 * while a turn is running.
 *
 * @example
 * await deleteThread(team.store, chatId, { scope: userId });
 */
export async function deleteThread(
  store: Store,
  thread: string,
  options: { scope?: string; team?: string } = {},
): Promise<void> {
  const filter = {
    thread: requireShape(aName, thread, 'thread', 'invalid-options'),
    scope: options.scope ?? '',
    team: options.team,
  };
  for await (const { runId, stalled } of eachRun(store, { ...filter, status: 'running' }, 'deleteThread'))
    if (!stalled)
      throw new SignalboxError(
        'run-locked',
        `The turn "${runId}" is running. Cancel it or let it end first.`,
      );
  for await (const { scope, runId } of eachRun(store, filter, 'deleteThread'))
    await remove(store, { scope, runId });
}

const pruneSchema = z.strictObject({
  endedBefore: z.union([z.number(), z.date()], 'must be a Date, or milliseconds since the epoch'),
  scope: z.optional(z.string()),
});

/**
 * Removes the runs that ended before a time, in one scope or in all, with what was learned from them.
 * A run that is running or waiting is never removed. Resolves with the number removed.
 *
 * @example
 * await deleteRuns(team.store, { endedBefore: Date.now() - 30 * 24 * 60 * 60 * 1000 });
 */
export async function deleteRuns(
  store: Store,
  options: { endedBefore: Date | number; scope?: string },
): Promise<number> {
  const { endedBefore, scope } = requireShape(pruneSchema, options, 'deleteRuns options', 'invalid-options');
  let deleted = 0;
  for await (const run of eachRun(store, { scope, endedBefore: Number(endedBefore) }, 'deleteRuns')) {
    // A run is found by its journal, so that goes last. If this fails, calling again finishes the job.
    const target = { scope: run.scope, runId: run.runId };
    await store.knowledge.delete(target).catch(throwStoreFailure);
    await store.journal.delete(target).catch(throwStoreFailure);
    deleted++;
    await nextTask();
  }
  return deleted;
}

/** The journal goes first, since it may refuse. If the rest then fails, calling again finishes the job. */
async function remove(store: Store, target: Target): Promise<void> {
  await refuseRunsOnBackend(store, target).catch(throwStoreFailure);
  await store.journal.delete(target).catch(throwStoreFailure);
  await store.knowledge.delete(target).catch(throwStoreFailure);
}

/** A run on Temporal is alive without a lease: nobody renews it while the run waits for a free worker. */
async function refuseRunsOnBackend(store: Store, target: Target): Promise<void> {
  let checked = 0;
  for await (const run of listRunning(store, target)) {
    const backend = await readBackend(store.journal, run).catch(skipUnreadable);
    if (backend) {
      const message = `The run "${run.runId}" is in progress on ${backend}. Cancel it or let it end, and then delete it.`;
      throw new SignalboxError('run-locked', message);
    }
    // A store may answer without ever giving other work a turn.
    if (++checked % RUNS_PER_PAUSE === 0) await nextTask();
  }
}

async function* listRunning(store: Store, { scope, runId }: Target): AsyncGenerator<RunSummary> {
  const { journal } = store;
  if (runId === undefined && journal.search)
    return yield* eachRun(store, { scope, status: 'running' }, 'deleteScope');
  const runs = runId === undefined ? await journal.list({ scope }) : [await journal.find({ scope, runId })];
  for (const run of runs) if (run?.status === 'running') yield run;
}

/** It must stay possible to delete a run whose journal is damaged. */
function skipUnreadable(error: SignalboxError): undefined {
  if (error.retryable && error.code !== 'unsupported-format') throw error;
}
