import { assign, emit, enqueueActions, forwardTo, type StateMachine, type StateValue, setup } from 'xstate';
import type { TeamCommand } from '../../machines/coordinator-events.js';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunView } from '../../machines/select-run.js';
import type { TaskInput } from '../../runtime/prepare-run.js';
import { SignalboxError } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import type { Connection } from './connection.js';
import { type HttpRunOptions, newKey } from './http-run.js';
import { type LinkEvent, type LinkInput, runLink } from './run-link.js';
import { emptyView, updateView } from './run-view.js';

/** What `httpTeam(...).logic` takes: a task to run, or the id of a run to go on with. */
export type HttpTeamInput<TeamOutcome = Outcome> = (
  | ({ task: TaskInput } & HttpRunOptions)
  | { resume: string; answers?: Record<string, Json> }
) & {
  /** Hears each event. If it throws, that is logged and the actor goes on. */
  onEvent?(event: RunEvent<TeamOutcome>): unknown;
  /** Cancels the run. */
  abortSignal?: AbortSignal;
};

/** An actor for one run on a server. Its context is private: read a snapshot with `selectRun`. */
export type HttpTeamLogic<TeamOutcome = Outcome> = StateMachine<
  Record<never, never>,
  TeamCommand,
  Record<never, never>,
  never,
  never,
  never,
  never,
  StateValue,
  'waiting',
  HttpTeamInput<TeamOutcome>,
  TeamOutcome,
  RunEvent<TeamOutcome>,
  Record<never, never>,
  Record<never, never>
>;

interface LogicContext {
  link: LinkInput;
  /** Both kinds of `selectRun` read this field. */
  view: RunView;
  /** The last event that the view includes. */
  seq: number;
  outcome?: Outcome;
  onEvent?(event: RunEvent): unknown;
}

export function createHttpLogic(connection: Connection): HttpTeamLogic {
  const machine = setup({
    types: {} as {
      context: LogicContext;
      events: TeamCommand | LinkEvent;
      input: HttpTeamInput;
      output: Outcome;
      emitted: RunEvent;
    },
    actors: { link: runLink(connection) },
  }).createMachine({
    id: 'httpTeam',
    context: ({ input }) => ({ link: readInput(input), view: emptyView(), seq: 0, onEvent: input.onEvent }),
    initial: 'open',
    states: {
      open: {
        invoke: { id: 'link', src: 'link', input: ({ context }) => context.link },
        initial: 'working',
        states: {
          working: { on: { 'link.waiting': 'waiting' } },
          waiting: { description: "Only a person's answer can move the run.", tags: 'waiting' },
        },
        always: { guard: ({ context }) => context.outcome !== undefined, target: 'closed' },
        on: {
          'question.answer': { target: '.working', actions: forwardTo('link') },
          'run.*': { target: '.working', actions: forwardTo('link') },
          'signal.*': { actions: forwardTo('link') },
          'link.heard': {
            // A restored actor hears its run from the start again.
            guard: ({ context, event }) => event.event.seq > context.seq,
            target: '.working',
            actions: [
              assign(({ context, event: { event } }) => ({
                view: updateView(context.view, event),
                seq: event.seq,
                ...(event.type === 'run.finished' && { outcome: event.outcome }),
              })),
              emit(({ event }) => event.event),
              ({ context, event }) => tellListener(context, event.event),
            ],
          },
          'link.refused': {
            actions: enqueueActions(({ context, event, enqueue }) => {
              const { seq, view } = context;
              const fields = { runId: view.runId, seq, at: Date.now(), path: [] };
              const refusal: RunEvent = { ...event, ...fields, type: 'input.refused' };
              enqueue.emit(refusal);
              enqueue(() => tellListener(context, refusal));
            }),
          },
          'link.failed': {
            actions: ({ event }) => {
              throw event.error;
            },
          },
        },
      },
      closed: { type: 'final' },
    },
    output: ({ context }) => context.outcome as Outcome,
  });
  return machine as unknown as HttpTeamLogic;
}

function readInput(input: HttpTeamInput | undefined): LinkInput {
  const given: Omit<LinkInput, 'options'> & HttpRunOptions & Pick<HttpTeamInput, 'onEvent'> = input ?? {};
  const { task, resume, answers, abortSignal, onEvent: _onEvent, ...options } = given;
  if ((task === undefined) === (resume === undefined))
    throw new SignalboxError(
      'invalid-task',
      'The actor takes the input { task, ...options } or { resume: runId }.',
    );
  const idempotencyKey = options.idempotencyKey ?? newKey();
  return { task, resume, answers, abortSignal, options: { ...options, idempotencyKey } };
}

async function tellListener({ onEvent }: LogicContext, event: RunEvent): Promise<void> {
  try {
    await onEvent?.(event);
  } catch (error) {
    console.error('xstate-signalbox/client: onEvent threw.', error);
  }
}
