import * as z from 'zod/mini';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import type { AnyTeam } from '../create-team.js';
import type { Awaitable } from '../functions.js';
import { prepareResume } from '../prepare-run.js';
import { aFunction, count } from '../run-options.js';
import type { Specialist } from '../specialist.js';
import { HeldRuns } from '../store/held-runs.js';
import { requireMember } from '../store/require-member.js';
import type { RunSummary } from '../store/store.js';
import { definitionOf } from '../team-definition.js';
import { localDriver } from './local-driver.js';
import { logRecoveryError, Recovery } from './recovery.js';

/** How to supervise. */
export interface SuperviseOptions<Context = unknown> {
  /**
   * Makes the `context` for a run that is resumed. It may be async.
   * @default the team's own `context`
   */
  context?(run: RunSummary): Awaitable<Context>;
  /**
   * How many resumed runs may be in progress at once.
   * @default 32
   */
  concurrency?: number;
  /**
   * Hears once of each run that cannot be resumed, as with `team-changed`, and of a store that fails.
   * @default console.error
   */
  onError?(error: unknown, run?: RunSummary): unknown;
}

/** The `context` that all of these teams need. */
export type SharedContext<Teams extends AnyTeam> =
  ReturnType<Teams['asSpecialist']> extends Specialist<unknown, infer Context>
    ? [Context] extends [never]
      ? unknown
      : Context
    : unknown;

/** Resumes stalled runs until it is drained. */
export interface Supervisor {
  /**
   * Hands over every run of its teams that this process holds: nothing new starts, steps that have begun get
   * `timeoutMs` (default 20 s) to finish, and the leases are given up. The supervisor then stays stopped.
   */
  drain(options?: { timeoutMs?: number }): Promise<void>;
}

export const RECOVERY_CONCURRENCY = 32;
export const DRAIN_TIMEOUT_MS = 20_000;

const optionsSchema = z.strictObject({
  context: z.optional(aFunction),
  concurrency: count(1),
  onError: z.optional(aFunction),
}) as z.ZodMiniType<SuperviseOptions>;
const drainSchema = z.strictObject({ timeoutMs: z.optional(z.number().check(z.gte(0))) });

export function readDrainTimeout(options: unknown = {}): number {
  return requireShape(drainSchema, options, 'drain options', 'invalid-options').timeoutMs ?? DRAIN_TIMEOUT_MS;
}

/**
 * Resumes these teams' stalled runs, now and from then on. Any number of supervisors may share a store.
 * It keeps the process alive until it is drained.
 *
 * @example
 * const supervisor = supervise(team, { context: ({ scope }) => ({ db, userId: scope }) });
 * process.on('SIGTERM', () => supervisor.drain({ timeoutMs: 20_000 }));
 */
export function supervise<Teams extends AnyTeam>(
  teams: Teams | readonly Teams[],
  options: SuperviseOptions<NoInfer<SharedContext<Teams>>> = {},
): Supervisor {
  const checked = requireShape(optionsSchema, options, 'supervise options', 'invalid-options');
  const { context, concurrency = RECOVERY_CONCURRENCY, onError = logRecoveryError } = checked;
  const supervised = [teams as AnyTeam | readonly AnyTeam[]].flat().map(definitionOf);
  if (supervised.length === 0)
    throw new SignalboxError('invalid-options', 'supervise needs at least one team.');
  for (const { store } of supervised) requireMember(store.journal.search, 'journal.search', 'supervise');

  const recovery = new Recovery({
    teams: supervised.map((team) => ({ team, driver: localDriver(team) })),
    async prepare(team, run) {
      const prepared = prepareResume(team, run.runId, { context: await context?.({ ...run }) });
      return { ...prepared, scope: run.scope };
    },
    concurrency,
    onError,
  });
  return {
    async drain(given) {
      const timeoutMs = readDrainTimeout(given);
      const stopping = recovery.stop();
      await Promise.all(
        supervised.map(({ store, config }) => HeldRuns.of(store).drain(config.name, timeoutMs, stopping)),
      );
    },
  };
}
