import * as z from 'zod/mini';
import type { Digest, Rejection } from '../../digest/digest.js';
import type { Outcome } from '../../machines/outcome.js';
import { isDeeper } from '../../routes/route.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { clone } from '../../values/json.js';
import { describeMisfit } from '../check-team.js';
import { type PreparedRun, prepareRun } from '../prepare-run.js';
import { aName, anObject, type RunOptions, runOptionFields } from '../run-options.js';
import type { TeamDefinition } from '../team-definition.js';
import { chooseWork, type ForkedWork } from './choose-work.js';
import { planFork } from './plan-fork.js';
import { readOrigin } from './read-origin.js';

/**
 * What a fork changes, and how it runs. Pass the origin's `scope`, and `context` again. `runId` is the fork's own.
 * The routes are the origin's unless you give others.
 */
export interface ForkOptions<Context = unknown, TeamOutcome = Outcome>
  extends RunOptions<Context, TeamOutcome> {
  /** The ids of the root team's delegations to do again, or `'failed'` for all that are below the bar. */
  redo?: readonly string[] | 'failed';
  /** Digests to use in place of the origin's, by delegation id. That work is done again. */
  digests?: Record<string, Digest>;
}

const forkOptionsSchema = z.strictObject({
  ...runOptionFields,
  redo: z.optional(z.union([z.array(z.string()), z.literal('failed')], "must be a list of ids, or 'failed'")),
  digests: z.optional(anObject),
}) as z.ZodMiniType<ForkOptions>;

/** A fork that has not started, with the gate's verdict. */
export async function draftFork(
  team: TeamDefinition,
  runId: unknown,
  given: unknown = {},
): Promise<{ run: PreparedRun; chosen: ForkedWork[]; rejections: Rejection[] }> {
  const {
    redo = [],
    digests = {},
    ...options
  } = requireShape(forkOptionsSchema, given, 'fork options', 'invalid-options');
  const origin = await readOrigin(team, {
    runId: requireShape(aName, runId, 'run id', 'invalid-options'),
    scope: options.scope ?? team.defaults.scope ?? '',
  });
  const chosen = chooseWork(origin, { redo, digests: new Map(Object.entries(digests)) });
  for (const { work, isKept } of chosen) {
    const misfit = isKept && (await describeMisfit(team, work, origin.schemaIds.get(work.key)));
    if (misfit) throw new SignalboxError('team-changed', `${misfit} Name "${work.id}" in redo.`);
  }

  const { task, maxRoute: originMax, startRoute } = origin.context.assignment;
  const {
    route,
    maxRoute = route && isDeeper(route, originMax) ? (team.config.maxRoute ?? 'deep') : originMax,
  } = options;
  const { fork, rejections } = planFork(team, origin, chosen, { route, maxRoute });
  const first =
    route ?? fork.rounds[0]?.plan.route ?? (isDeeper(startRoute, maxRoute) ? maxRoute : startRoute);
  const run = prepareRun(team, task.ticket, { ...options, route: first, maxRoute });
  if ('start' in run.request) Object.assign(run.request.start, clone({ task, fork }));
  return { run, chosen, rejections };
}

/** Throws `digest-refused`, with the gate's rejections as its `cause`, if a digest does not pass. */
export async function prepareFork(
  team: TeamDefinition,
  runId: unknown,
  given: unknown,
): Promise<PreparedRun> {
  const { run, rejections } = await draftFork(team, runId, given);
  if (rejections.length === 0) return run;
  const reasons = rejections.map(({ path, code, message }) => `${path} (${code}): ${message}`);
  throw new SignalboxError('digest-refused', `The gate refused the fork. ${reasons.join(' ')}`, {
    cause: rejections,
  });
}
