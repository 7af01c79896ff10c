import {
  type AnyActor,
  type AnyStateMachine,
  createMachine,
  fromCallback,
  type StateMachine,
  type StateValue,
} from 'xstate';
import { EFFECT_PREFIX } from '../digest/check-id.js';
import { initialContext } from '../machines/coordinator-context.js';
import type { TeamCommand } from '../machines/coordinator-events.js';
import type { Outcome } from '../machines/outcome.js';
import type { RunEvent } from '../machines/run-event.js';
import { CHART_VERSION } from '../machines/version.js';
import { SignalboxError } from '../values/error.js';
import { clone, isRecord } from '../values/json.js';
import { contain } from './contain.js';
import { boundCoordinator } from './core/bind-charts.js';
import { assignmentOf, Core } from './core/core.js';
import { type PreparedRun, prepareResume, prepareRun, type TaskInput } from './prepare-run.js';
import type { ResumeOptions, RunOptions } from './run-options.js';
import { LocalBackend } from './runner/local-backend.js';
import { Runner } from './runner/runner.js';
import type { TeamDefinition } from './team-definition.js';

/** What `team.logic` takes: a task to run, or the id of a run to resume. */
export type TeamInput<Context = unknown, TeamOutcome = Outcome> =
  | ({ task: TaskInput } & RunOptions<Context, TeamOutcome>)
  | ({ resume: string } & ResumeOptions<Context, TeamOutcome>);

/** The coordinator machine of one team. Its context is private: read a snapshot with `selectRun`. */
export type TeamLogic<Context = unknown, TeamOutcome = Outcome> = StateMachine<
  Record<never, never>,
  TeamCommand,
  Record<never, never>,
  never,
  never,
  never,
  never,
  { route: StateValue; phase: StateValue; activity: StateValue },
  'waiting',
  TeamInput<Context, TeamOutcome>,
  TeamOutcome,
  RunEvent<TeamOutcome>,
  Record<never, never>,
  Record<never, never>
>;

/** How to start each actor's run. An inspector can read a machine's context, so the run's options are kept here. */
const starters = new WeakMap<object, () => () => void>();

/** Lives as long as the root machine, so it ties the run to the starting and stopping of the actor. */
const runnerLogic = fromCallback<{ type: string }, object>(({ input }) => starters.get(input)?.());

/** The coordinator's own chart and implementations, for an actor that runs this team. */
export function createTeamLogic(team: TeamDefinition, chart = boundCoordinator): AnyStateMachine {
  const context = ({ input, self }: { input: unknown; self: AnyActor }) => {
    hideOptions(self);
    containListeners(self);
    const run = prepare(team, input);
    if (run.inspect) inspectFromNowOn(self, run.inspect);
    const core = new Core().attach(self);
    starters.set(core.node.run, createStarter(new Runner(new LocalBackend(team, run), core), run));
    const assignment = 'start' in run.request ? assignmentOf(run.request.start, CHART_VERSION) : undefined;
    return initialContext({ node: core.node, assignment });
  };
  const invoke = {
    id: `${EFFECT_PREFIX}runner`,
    src: 'runner',
    input: (args: { context: ReturnType<typeof context> }) => args.context.node.run,
  };
  const { config, implementations } = chart;
  const actors = { ...implementations.actors, runner: runnerLogic };
  const machine = createMachine(
    { ...config, context, invoke } as never,
    { ...implementations, actors } as never,
  );
  return Object.assign(machine, { restoreSnapshot });
}

/** The run opens a tick after the actor starts, so that start, stop and start in one tick is one run. */
function createStarter(runner: Runner, { request }: PreparedRun): () => () => void {
  let isStarted = false;
  let isOpen = false;
  return () => {
    isStarted = true;
    queueMicrotask(() => {
      if (isOpen || !isStarted) return;
      isOpen = true;
      void runner.open(request);
    });
    return () => {
      isStarted = false;
      if (isOpen) void runner.close();
    };
  };
}

function restoreSnapshot(): never {
  throw new SignalboxError(
    'invalid-options',
    'A team is not restored from a snapshot. Give team.logic the input { resume: runId }.',
  );
}

function prepare(team: TeamDefinition, input: unknown): PreparedRun {
  if (!isRecord(input) || (input.task === undefined) === (input.resume === undefined)) {
    throw new SignalboxError(
      'invalid-task',
      'team.logic takes the input { task, ...options } or { resume: runId, ...options }.',
    );
  }
  const { task, resume, ...options } = input;
  return resume === undefined ? prepareRun(team, task, options) : prepareResume(team, resume, options);
}

/**
 * When an actor starts, XState sends its input to every inspector, and that input holds `context` with the app's keys.
 * XState has no setting to prevent this, so the input in the actor's public `options` is replaced before the start.
 */
function hideOptions({ options }: AnyActor): void {
  const { input } = options;
  if (isRecord(input)) Object.assign(options, { input: { task: input.task, resume: input.resume } });
}

/** XState makes an `on` listener that throws an uncaught exception, which would end the process. */
function containListeners(self: AnyActor): void {
  const on = self.on.bind(self);
  self.on = (type, listener) =>
    on(
      type,
      contain((event) => listener(clone(event))),
    );
}

/** The actor was announced before its input was read, so the inspector is told of it again. */
function inspectFromNowOn(self: AnyActor, inspect: NonNullable<PreparedRun['inspect']>): void {
  self.system.inspect(inspect);
  const announce = typeof inspect === 'function' ? inspect : inspect.next;
  announce?.({ type: '@xstate.actor', actorRef: self, rootId: self.sessionId });
}
