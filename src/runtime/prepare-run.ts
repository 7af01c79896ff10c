import * as z from 'zod/mini';
import type { Budget } from '../machines/budget.js';
import type { RunEvent } from '../machines/run-event.js';
import type { HistoryMessage, Task } from '../machines/task.js';
import type { RunKey } from '../recall/knowledge.js';
import { isDeeper, moveToward } from '../routes/route.js';
import { requireShape } from '../values/check-shape.js';
import { clip } from '../values/clip.js';
import { SignalboxError } from '../values/error.js';
import { clone, type Json, toJson } from '../values/json.js';
import { type Clock, systemClock } from './clock.js';
import { contain } from './contain.js';
import type { RunConfig } from './core/entry.js';
import type { Around } from './functions.js';
import { nestAround } from './nest-around.js';
import { randomId } from './random-id.js';
import {
  aName,
  anObject,
  type Inspect,
  type RunOptions,
  resumeOptionsSchema,
  runOptionsSchema,
} from './run-options.js';
import type { RunRequest } from './runner/backend.js';
import type { Batch, Journal, NewRun } from './store/store.js';
import type { TeamDefinition } from './team-definition.js';

/** A ticket, or a ticket with its material and constraints. */
export type TaskInput =
  | string
  | {
      ticket: string;
      /** Material, such as a diff or logs. Each must be JSON. */
      attachments?: Record<string, unknown>;
      /** They reach every specialist at every depth word for word, whatever the digest says. */
      constraints?: readonly string[];
      /** Corrections to the ticket, oldest first. `steer` adds to them. */
      corrections?: readonly string[];
      /** The conversation so far, oldest first. With the run option `thread`, it is filled for you. */
      history?: readonly HistoryMessage[];
    };

/** A call of `run` or `resume`, checked, with the team's defaults applied. */
export interface PreparedRun extends RunKey {
  request: RunRequest;
  context: unknown;
  clock: Clock;
  around: Around | undefined;
  inspect: Inspect | undefined;
  listeners: ((event: RunEvent) => unknown)[];
  abortSignals: AbortSignal[];
}

const TITLE_LENGTH = 200;

const taskSchema = z.strictObject({
  ticket: z.string().check(z.regex(/\S/, 'must not be empty')),
  attachments: z.optional(anObject),
  constraints: z.optional(z.array(z.string())),
  corrections: z.optional(z.array(z.string())),
  history: z.optional(z.array(z.looseObject({ role: z.enum(['user', 'assistant']), text: z.string() }))),
});

export function prepareRun(team: TeamDefinition, task: unknown, given: unknown = {}): PreparedRun {
  const options = requireShape(runOptionsSchema, given, 'run options', 'invalid-options');
  const { defaults, config, concurrency } = team;
  const maxRoute = options.maxRoute ?? defaults.maxRoute ?? 'deep';
  if (options.route && isDeeper(options.route, maxRoute)) {
    throw new SignalboxError(
      'invalid-options',
      `Invalid run options: route "${options.route}" is deeper than maxRoute "${maxRoute}".`,
    );
  }
  const route = moveToward(options.route ?? defaults.route ?? 'standard', 'fast', maxRoute);
  const budget = readBudget(defaults.budget, options.budget);
  const shared = resolve(defaults, options, options.runId ?? defaults.runId ?? randomId());
  const { runId, scope } = shared;
  const {
    metadata = defaults.metadata,
    thread = defaults.thread,
    recall = defaults.recall ?? true,
  } = options;
  const checked = readTask(task);
  if (thread !== undefined && checked.history.length > 0)
    throw new SignalboxError(
      'invalid-task',
      'Invalid task: give either history or the option thread, which fills it.',
    );
  return {
    ...shared,
    request: {
      start: {
        runId,
        scope,
        team: config,
        task: checked,
        route,
        maxRoute,
        budget,
        concurrency,
        ...(thread !== undefined && { thread }),
        ...(recall !== true && { recall }),
        ...(metadata !== undefined && { metadata: toJson(metadata, 'metadata', 'metadata') }),
      },
    },
  };
}

export function prepareResume(team: TeamDefinition, runId: unknown, given: unknown = {}): PreparedRun {
  const options = requireShape(resumeOptionsSchema, given, 'resume options', 'invalid-options');
  const answers = toJson(options.answers ?? {}, 'answers', 'output') as Record<string, Json>;
  const shared = resolve(team.defaults, options, requireShape(aName, runId, 'run id', 'invalid-options'));
  return {
    ...shared,
    request: { resume: { answers, budget: readBudget(options.budget), maxRoute: options.maxRoute } },
  };
}

/** Adds the trace of a new run to its first entry, where every process that continues the run finds it. */
export async function startTrace({ around, request, runId }: PreparedRun): Promise<void> {
  if (!('start' in request)) return;
  const { team, thread } = request.start;
  const traceparent = await around?.start?.({ runId, team: team.name, ...(thread && { thread }) });
  if (typeof traceparent === 'string') request.start.traceparent = traceparent;
}

/** What a store is told of a run with its first batch. */
export function describeNewRun(
  journal: Journal,
  { runId, scope, team, task, metadata, thread, previousTurnAt = -Infinity }: RunConfig,
  first: Batch,
): NewRun {
  return {
    runId,
    scope,
    team: team.name,
    title: clip(task.ticket, TITLE_LENGTH),
    createdAt: Math.max(first.events[0]?.at ?? 0, previousTurnAt + 1),
    ...(thread !== undefined && { thread }),
    ...(metadata !== undefined && { metadata }),
    ...(journal.search && { ticket: task.ticket }),
  };
}

/** Each listener gets its own copy of each event. */
export function tellListeners({ listeners }: PreparedRun, events: RunEvent[]): void {
  for (const event of events) for (const listener of [...listeners]) contain(listener)(clone(event));
}

function resolve(defaults: RunOptions, options: RunOptions, runId: string): Omit<PreparedRun, 'request'> {
  return {
    runId,
    scope: options.scope ?? defaults.scope ?? '',
    context: options.context ?? defaults.context,
    clock: options.clock ?? defaults.clock ?? systemClock,
    around: nestAround(defaults.around, options.around),
    inspect: containInspector(options.inspect ?? defaults.inspect),
    listeners: [defaults.onEvent, options.onEvent].filter((listener) => listener !== undefined),
    abortSignals: [defaults.abortSignal, options.abortSignal].filter((signal) => signal !== undefined),
  };
}

/** XState calls an inspector in the middle of a transition, where a throw would break the machine. */
function containInspector(inspect: Inspect | undefined): Inspect | undefined {
  return inspect && contain(typeof inspect === 'function' ? inspect : (event) => inspect.next?.(event));
}

/** Later fields win. `Infinity` is a natural way to lift a limit, and JSON cannot hold it. */
function readBudget(...budgets: (Budget | undefined)[]): Budget {
  const given = budgets.flatMap((budget) => Object.entries(clone(budget) ?? {}));
  return Object.fromEntries(
    given.map(([field, amount]) => [field, Math.min(amount, Number.MAX_SAFE_INTEGER)]),
  );
}

function readTask(given: unknown): Task {
  const task = requireShape(
    taskSchema,
    typeof given === 'string' ? { ticket: given } : given,
    'task',
    'invalid-task',
  );
  return {
    ticket: toJson(task.ticket, 'ticket', 'ticket') as string,
    attachments: toJson(task.attachments ?? {}, 'attachments', 'attachments') as Task['attachments'],
    constraints: toJson(task.constraints ?? [], 'constraints', 'ticket') as string[],
    corrections: toJson(task.corrections ?? [], 'corrections', 'ticket') as string[],
    history: toJson(task.history ?? [], 'history', 'ticket') as unknown as HistoryMessage[],
  };
}
