import {
  type AnyActor,
  type AnyActorScope,
  type AnyMachineSnapshot,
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
import type { RunKey } from '../recall/knowledge.js';
import { SignalboxError } from '../values/error.js';
import { clone, isRecord } from '../values/json.js';
import { contain } from './contain.js';
import { boundCoordinator } from './core/bind-charts.js';
import { assignmentOf, Core } from './core/core.js';
import { type PreparedRun, prepareResume, prepareRun, type TaskInput } from './prepare-run.js';
import { aName, type ResumeOptions, type RunOptions } from './run-options.js';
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

/** Each actor's run, and how to start it. An inspector can read a machine's context, so the run's options are kept here. */
const runs = new WeakMap<object, RunKey & { start(): () => void }>();

const NOT_RESTORABLE = Symbol('not restorable');

/** Lives as long as the root machine, so it ties the run to the starting and stopping of the actor. */
const runnerLogic = fromCallback<{ type: string }, object>(({ input }) => runs.get(input)?.start());

/** The coordinator's own chart and implementations, for an actor that runs this team. */
export function createTeamLogic(team: TeamDefinition, chart = boundCoordinator): AnyStateMachine {
  const context = ({ input, self }: { input: unknown; self: AnyActor }) => {
    hideOptions(self);
    containListeners(self);
    const core = new Core().attach(self);
    if (input === NOT_RESTORABLE) return refuseOnStart(core);
    const run = prepare(team, input);
    if (run.inspect) inspectFromNowOn(self, run.inspect);
    const start = createStarter(new Runner(new LocalBackend(team, run), core), run);
    runs.set(core.node.run, { runId: run.runId, scope: run.scope, start });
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
  return persistById(machine);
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

/** The store has the whole run, so a persisted snapshot only names it, and restoring one resumes it. */
function persistById(machine: AnyStateMachine): AnyStateMachine {
  const provide = machine.provide.bind(machine);
  return Object.assign(machine, {
    provide: (implementations: never) => persistById(provide(implementations)),
    getPersistedSnapshot({ status, context }: AnyMachineSnapshot) {
      const { runId, scope } = runs.get(context?.node?.run) ?? {};
      return { status, runId, scope };
    },
    restoreSnapshot({ runId, scope }: Partial<RunKey>, actorScope: AnyActorScope) {
      const isKey = aName.safeParse(runId).success && (scope === '' || aName.safeParse(scope).success);
      return machine.getInitialSnapshot(
        actorScope,
        isKey ? { resume: runId, ...(scope && { scope }) } : NOT_RESTORABLE,
      );
    },
  });
}

/** A parent never starts a child that failed while it was restored, and so would never hear of the failure. */
function refuseOnStart(core: Core) {
  const message = 'This snapshot of team.logic names no run. Give it the input { resume: runId } instead.';
  const start = () => {
    queueMicrotask(() =>
      core.tellRoot({ type: 'run.refused', error: new SignalboxError('invalid-options', message) }),
    );
    return () => {};
  };
  runs.set(core.node.run, { runId: '', scope: '', start });
  return initialContext({ node: core.node });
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
