import type { AnyStateMachine } from 'xstate';
import type { Outcome, Result } from '../machines/outcome.js';
import type { RunEvent } from '../machines/run-event.js';
import type { EnvelopeOverrides } from '../routes/envelope.js';
import { requireShape } from '../values/check-shape.js';
import { rejectBadAnswers, streamEvents } from './follow-run.js';
import { type ForkOptions, prepareFork } from './fork/prepare-fork.js';
import type { Coordinator, Policy } from './functions.js';
import { localDriver } from './handles/local-driver.js';
import { type AttachOptions, attachRun, type RunHandle, startRun } from './handles/run-handle.js';
import { prepareResume, prepareRun, type TaskInput } from './prepare-run.js';
import type { ResumeOptions, RunOptions } from './run-options.js';
import type { Specialist } from './specialist.js';
import type { Store } from './store/store.js';
import { DEFINITION, defineTeam, specialistSchema, type TeamDefinition } from './team-definition.js';
import { createTeamLogic, type TeamLogic } from './team-logic.js';

/** A team's specialists, by name. */
export type Specialists = Record<string, Specialist<unknown, never>>;

/** What a specialist returns. A function that returns nothing gives `null`. */
export type OutputOf<Member> =
  Member extends Specialist<infer Output, never>
    ? [undefined] extends [Output]
      ? Exclude<Output, void> | null
      : Output
    : never;

/** A result of one of these specialists. Its `specialist` narrows its `output`. */
export type ResultOf<Members extends Specialists> = {
  [Name in keyof Members & string]: Result<Name, OutputOf<Members[Name]>>;
}[keyof Members & string];

/** The output of a team without `synthesize`: the standing outputs by id, which is by default the name. */
export type OutputsById<Members extends Specialists> = {
  [Name in keyof Members]?: OutputOf<Members[Name]>;
} & {
  [id: string]: OutputOf<Members[keyof Members]> | undefined;
};

/** The `context` that all of these specialists need. */
export type ContextOf<Members extends Specialists> =
  Members[keyof Members] extends Specialist<unknown, infer Context> ? Context : unknown;

/** What makes a team, with defaults for any run option. */
export interface TeamOptions<
  Members extends Specialists = Specialists,
  Output = unknown,
  Answer = unknown,
  Context = unknown,
> extends RunOptions<Context> {
  /** Recall never crosses it, and only a team of this name can resume its runs. */
  name: string;
  coordinator: Coordinator<Context, ResultOf<Members>, Output, Answer>;
  specialists: Members;
  /**
   * Where runs, and what was learned from them, are kept.
   * @default memoryStore()
   */
  store?: Store;
  /** In a list, deny beats ask, ask beats override, and override beats allow. */
  policy?: Policy<Context> | readonly Policy<Context>[];
  /**
   * Lets `write` reach readers before `policy` has judged the output. A denied output is then taken back.
   * @default false
   */
  streamUnjudged?: boolean;
  /**
   * Whether the store keeps the prompt of each model call, for `readTrace`. Replies are kept either way.
   * @default true
   */
  recordPrompts?: boolean;
  /** Overrides the numbers of the routes' envelopes. */
  routes?: EnvelopeOverrides;
  /**
   * How many specialists may run at once, in a whole run tree.
   * @default 16
   */
  concurrency?: number;
  /** Carries open runs over a rename: each old name of a specialist, with its name of today. */
  renamed?: Record<string, string>;
}

/** A coordinator and its specialists, ready to run any number of tasks at once. To take any team, use `AnyTeam`. */
export interface Team<Output = unknown, TeamResult = Result, Context = unknown> {
  readonly name: string;
  readonly store: Store;
  /** Rejects only for the caller's mistake, such as a bad task or options. */
  run(
    task: TaskInput,
    options?: RunOptions<Context, Outcome<Output, TeamResult>>,
  ): Promise<Outcome<Output, TeamResult>>;
  /** The run's events, ending in `run.finished` or `run.waiting`. Leaving the loop early cancels the run. */
  stream(
    task: TaskInput,
    options?: RunOptions<Context, Outcome<Output, TeamResult>>,
  ): AsyncIterable<RunEvent<Outcome<Output, TeamResult>>>;
  /** Goes on after a crash, or with answers. For a finished run, returns its outcome. */
  resume(
    runId: string,
    options?: ResumeOptions<Context, Outcome<Output, TeamResult>>,
  ): Promise<Outcome<Output, TeamResult>>;
  /** Starts a run in this process, and resolves with its handle once it is stored. The work goes on. */
  start(
    task: TaskInput,
    options?: RunOptions<Context, Outcome<Output, TeamResult>>,
  ): Promise<RunHandle<Outcome<Output, TeamResult>>>;
  /** The handle of a stored run, in any process. It does no I/O, so a wrong id shows when the handle is used. */
  attach(
    runId: string,
    options?: AttachOptions<Context, Outcome<Output, TeamResult>>,
  ): RunHandle<Outcome<Output, TeamResult>>;
  /**
   * Starts a new run from the results of one that has ended or waits. It redoes only the work that `redo` and
   * `digests` name, and whatever read that work's outputs or heard its signals. Rejects with `digest-refused`.
   *
   * @example
   * const fork = await team.fork(runId, { digests: { billing: edited } });
   * const { results } = await fork.outcome(); // the others are marked `reused`
   */
  fork(
    runId: string,
    options?: ForkOptions<Context, Outcome<Output, TeamResult>>,
  ): Promise<RunHandle<Outcome<Output, TeamResult>>>;
  /** The coordinator machine, for `createActor`, `invoke` or `useActor`. */
  readonly logic: TeamLogic<Context, Outcome<Output, TeamResult>>;
  /** The team as a specialist of another, whose store, scope, context, constraints, budget and slots it shares. */
  asSpecialist(options: { description: string }): Specialist<Output, Context>;
}

/** Any team, for a function that takes one whatever its types. */
export interface AnyTeam {
  readonly name: string;
  readonly store: Store;
  asSpecialist(options: { description: string }): Specialist<unknown, never>;
}

/**
 * Makes a team from a coordinator and its specialists. Throws `invalid-team`, naming the field, for invalid options.
 *
 * @example
 * const team = createTeam({
 *   name: 'release-check',
 *   coordinator: { digest: () => ({ delegate: [digest] }) },
 *   specialists: { migrations },
 * });
 * const { status, output } = await team.run({ ticket: 'Can 4.2 ship today?', attachments: { diff } });
 */
export function createTeam<
  Members extends Specialists,
  Output = OutputsById<Members>,
  Answer = never,
  Context = ContextOf<Members>,
>(
  options: TeamOptions<Members, Output, Answer, Context>,
): Team<Output | Exclude<Answer, undefined>, ResultOf<Members>, Context & ContextOf<Members>> {
  return teamFrom(defineTeam(options)) as never;
}

/** The command and the testing kit use it to run a team with another store, or with scripted functions. */
export function teamFrom(definition: TeamDefinition): Team {
  const driver = localDriver(definition);
  const { drive } = driver;
  let logic: AnyStateMachine | undefined;
  const team: Team = {
    name: definition.config.name,
    store: definition.store,
    run: async (task, options) => drive(prepareRun(definition, task, options)),
    stream: (task, options) => streamEvents(() => prepareRun(definition, task, options), drive),
    resume: async (runId, options) => rejectBadAnswers(prepareResume(definition, runId, options), drive),
    start: async (task, options) => startRun(definition, driver, prepareRun(definition, task, options)),
    attach: (runId, options) => attachRun(definition, driver, prepareResume(definition, runId, options)),
    fork: async (runId, options) =>
      startRun(definition, driver, await prepareFork(definition, runId, options)),
    get logic() {
      logic ??= createTeamLogic(definition);
      return logic;
    },
    asSpecialist: (options) =>
      requireShape(
        specialistSchema,
        { description: options?.description, team: definition },
        'specialist',
        'invalid-team',
      ),
  };
  return Object.defineProperty(team, DEFINITION, { value: definition });
}
