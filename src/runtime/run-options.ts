import type { InspectionEvent, Observer } from 'xstate';
import * as z from 'zod/mini';
import type { Budget } from '../machines/budget.js';
import type { Outcome } from '../machines/outcome.js';
import type { RunEvent } from '../machines/run-event.js';
import { ROUTES, type Route } from '../routes/route.js';
import type { Json } from '../values/json.js';
import type { Clock } from './clock.js';
import type { Around } from './functions.js';

/** An XState inspector, such as `createBrowserInspector().inspect`. */
export type Inspect = Observer<InspectionEvent> | ((event: InspectionEvent) => void);

/** How to run. A team may give a default for each; its listeners, signal and `around` apply beside the run's. */
export interface RunOptions<Context = unknown, TeamOutcome = Outcome> {
  /**
   * Where the run starts.
   * @default 'standard', or `maxRoute` if that is shallower
   */
  route?: Route;
  /**
   * How deep the run may go.
   * @default 'deep'
   */
  maxRoute?: Route;
  /** Over the whole tree. It merges with the team's by field. */
  budget?: Budget;
  /** Cancels the run. */
  abortSignal?: AbortSignal;
  /**
   * Reusing an id in its scope is the error `run-exists`.
   * @default a random id
   */
  runId?: string;
  /** A user or tenant. Runs are keyed by it, recall never crosses it, and without one nothing is recalled. */
  scope?: string;
  /** Makes the run the next turn of this conversation, within its scope and team, and fills `task.history`. */
  thread?: string;
  /**
   * Whose earlier digests the coordinator is shown: the whole scope's, only this thread's, or none.
   * @default true
   */
  recall?: boolean | 'thread';
  /** Your own facts about the run, as JSON of at most 4 kB. They come back in its summary. */
  metadata?: Json;
  /** Reaches every function of the user's, and is never stored. */
  context?: Context;
  /** Hears each event once it is stored. If it throws, that is logged and the run goes on. */
  onEvent?(event: RunEvent<TeamOutcome>): unknown;
  /** Sees every actor of the run, and never `context`. */
  inspect?: Inspect;
  /** Wraps each call of the user's functions. */
  around?: Around;
  /**
   * The run's time and timers, for tests.
   * @default the system's clock
   */
  clock?: Clock;
}

/**
 * How to go on with a run. Pass its `scope` and `context` again. It keeps its own id and its current route.
 * A `maxRoute` replaces the run's, and a `budget` replaces the fields that it gives.
 */
export interface ResumeOptions<Context = unknown, TeamOutcome = Outcome>
  extends RunOptions<Context, TeamOutcome> {
  /** Answers by question id. */
  answers?: Record<string, Json>;
}

const hasMethod = (name: string) => (value: unknown) =>
  typeof (value as Record<string, unknown> | null)?.[name] === 'function';

export const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');
export const aName = z.string().check(z.minLength(1), z.maxLength(256));
export const anObject = z.record(z.string(), z.unknown());
export const count = (least: number) => z.optional(z.int().check(z.gte(least)));
/** `Infinity` is a natural way to say that there is no limit. */
export const amount = z.optional(
  z.union([z.number().check(z.gte(0)), z.literal(Infinity)], 'must be a number, 0 or more'),
);

export const runOptionFields = {
  route: z.optional(z.enum(ROUTES)),
  maxRoute: z.optional(z.enum(ROUTES)),
  budget: z.optional(
    z.strictObject({ totalTokens: amount, cost: amount, timeMs: amount, delegations: amount }),
  ),
  abortSignal: z.optional(z.custom(hasMethod('addEventListener'), 'must be an AbortSignal')),
  runId: z.optional(aName),
  scope: z.optional(aName),
  thread: z.optional(aName),
  recall: z.optional(z.union([z.boolean(), z.literal('thread')], "must be true, false or 'thread'")),
  metadata: z.optional(z.unknown()),
  context: z.optional(z.unknown()),
  onEvent: z.optional(aFunction),
  inspect: z.optional(
    z.custom(
      (value) => typeof value === 'function' || hasMethod('next')(value),
      'must be a function or an observer',
    ),
  ),
  around: z.optional(aFunction),
  clock: z.optional(z.custom(hasMethod('setTimer'), 'must be a clock, with now() and setTimer()')),
};

export const runOptionsSchema = z.strictObject(runOptionFields) as z.ZodMiniType<RunOptions>;

export const resumeOptionsSchema = z.strictObject({
  ...runOptionFields,
  answers: z.optional(anObject),
}) as z.ZodMiniType<ResumeOptions>;
