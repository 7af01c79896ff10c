import * as z from 'zod/mini';
import type { AnyTeam } from '../../runtime/create-team.js';
import { aFunction, count } from '../../runtime/run-options.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { explainMissingPeer } from '../../values/optional-peer.js';
import { clusterFields, defaultQueueOf, type SharedTeam, toSharedTeam } from './cluster-options.js';
import type { DrainableWorker, TeamWorkerOptions } from './team-worker.js';

const optionsSchema = z.strictObject({
  ...clusterFields,
  context: z.optional(z.unknown()),
  around: z.optional(aFunction),
  maxConcurrentCalls: count(1),
  maxCachedWorkflows: count(0),
}) as z.ZodMiniType<TeamWorkerOptions>;

/**
 * Serves a team on Temporal. Several teams need one store, and a `taskQueue` that their clients name too.
 *
 * @example
 * const worker = await startWorker(team, { address: '127.0.0.1:7233', context: { db } });
 * await worker.stopped;
 */
export async function startWorker(
  teams: AnyTeam | readonly AnyTeam[],
  options: TeamWorkerOptions,
): Promise<DrainableWorker> {
  const served = [teams].flat().map(toSharedTeam);
  const checked = requireShape(optionsSchema, options, 'worker options', 'invalid-options');
  const first = requireOneQueue(served, checked.taskQueue);
  const { serveTeams } = await loadWorker();
  return serveTeams(served, first.store, {
    ...checked,
    taskQueue: checked.taskQueue ?? defaultQueueOf(first),
  });
}

/**
 * The path is computed so that a bundler does not follow it: the bundle of a client must not need the worker's
 * packages. A worker reads this package's files from disk in any case, to build its workflow.
 */
function loadWorker(): Promise<typeof import('./worker/serve-teams.js')> {
  const url = import.meta.url.replace(/start-worker(\.[jt]s)$/, 'worker/serve-teams$1');
  const install = '@temporalio/client@1 @temporalio/worker@1 @temporalio/workflow@1 @temporalio/activity@1';
  return import(/* webpackIgnore: true */ /* @vite-ignore */ url).catch(
    explainMissingPeer({ neededBy: 'startWorker', install }),
  );
}

/** Checks that the teams can share a task queue, and returns the first. */
function requireOneQueue(teams: SharedTeam[], taskQueue: string | undefined): SharedTeam {
  const refuse = (problem: string) => new SignalboxError('invalid-options', `Invalid worker: ${problem}.`);
  const [first] = teams;
  if (!first) throw refuse('give it a team');
  if (teams.length > 1 && taskQueue === undefined) throw refuse('several teams need a taskQueue');
  const names = new Set<string>();
  for (const { config, store } of teams) {
    if (names.has(config.name)) throw refuse(`two teams are named "${config.name}"`);
    if (store !== first.store) throw refuse(`"${config.name}" has another store than "${first.config.name}"`);
    names.add(config.name);
  }
  return first;
}
