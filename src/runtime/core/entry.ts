import type { Budget } from '../../machines/budget.js';
import type { Stop } from '../../machines/coordinator-context.js';
import type { TeamConfig } from '../../machines/effects.js';
import type { ForkedRound } from '../../machines/forked-round.js';
import type { Action, Question } from '../../machines/outcome.js';
import type { Task } from '../../machines/task.js';
import type { Route } from '../../routes/route.js';
import type { CheckedSignal } from '../../signals/signal.js';
import type { Reason } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import type { Usage } from '../../values/usage.js';

/** Raise it, and migrate in `read-journal.ts`, when the shape of an entry changes. */
export const JOURNAL_FORMAT = 2;

/** An action, with the names from the root team down to the specialist that took it. */
export interface TakenAction {
  action: Action;
  specialist: string | undefined;
}

/** What a fork takes from its origin. It is a copy, so the fork outlives the origin. */
export interface ForkConfig {
  /** The origin's id. */
  of: string;
  rounds: ForkedRound[];
  /** By the key of kept work, or under `ORIGIN_KEY`. */
  actions: Record<string, TakenAction[]>;
}

/** All that a replay needs to know of a run before its first effect. */
export interface RunConfig {
  runId: string;
  scope: string;
  team: TeamConfig;
  task: Task;
  route: Route;
  maxRoute: Route;
  budget: Budget;
  concurrency: number;
  metadata?: Json;
  fork?: ForkConfig;
  thread?: string;
  /** When the thread's last turn began. This one is listed after it, whatever the clocks say. */
  previousTurnAt?: number;
  /** Absent for `true`. */
  recall?: 'thread' | false;
  /** What `around.start` gave. */
  traceparent?: string;
}

/** What a function asks. With `problem`, it asks again because the answer failed its schema. */
export interface Asking extends Omit<Question, 'id' | 'path'> {
  name: string;
  problem?: string;
}

/** What a trace shows of a step, beyond its action. */
export interface StepDetails extends Partial<Action> {
  kind: 'step' | 'tool' | 'model';
  ms?: number;
  usage?: Usage;
  /** Present when the action's input was cut. */
  inputHash?: string;
  /** The fields by which code tells errors apart, so that a replay can throw the same one. */
  thrown?: Record<string, Json>;
}

/** A model call that failed or was aborted. Like spending, it is kept even when its job has closed. */
export interface NoReply {
  type: 'noReply';
  name: string;
  details: StepDetails;
}

/** What a call reports that the journal keeps. `name` is the key that the function gave its step or question. */
export type CallEntry =
  /** `outputSchema` identifies the schema that checked a specialist's output. */
  | { type: 'done'; value: unknown; outputSchema?: string }
  | { type: 'failed'; error: Reason; retryable: boolean }
  /** An action is about to run, or has thrown. */
  | { type: 'action'; name: string; action: Action; details?: StepDetails }
  | { type: 'step'; name: string; value: Json; action?: Action; details?: StepDetails }
  /** A piece of the answer. `unwrite` takes back all the pieces. */
  | { type: 'write'; text: string }
  | { type: 'unwrite' }
  | { type: 'ask'; asking: Asking }
  | { type: 'accept'; name: string }
  /** Whether the call does nothing but wait for answers. */
  | { type: 'idle'; idle: boolean }
  /** The call ended without a result: it was asked to stop, or its worker died. */
  | { type: 'lost' };

/** Names the job that an entry belongs to. Format 1 has no `subject`. */
export interface JobName {
  job: string;
  subject?: string;
}

/** Who takes the run, and with which code. */
interface Holder {
  format: number;
  /** The version of the charts from this entry on. */
  version: number;
  /** Absent for a plain process. A lease cannot tell this, because it expires while every worker is down. */
  backend?: string;
}

/** `key` is the key of a delegation, or `''` for the root coordinator or the app. */
export type EntryBody =
  | ({ type: 'start'; config: RunConfig } & Holder)
  | ({ type: 'resume'; budget?: Budget; maxRoute?: Route; recovery?: true } & Holder)
  | (CallEntry & JobName)
  | { type: 'signal'; key: string; signal: CheckedSignal }
  | { type: 'spend'; key: string; usage: Usage }
  /** `from` is the key of its job. */
  | (NoReply & { from: string })
  | { type: 'answer'; id: string; answer: Json; commandId?: string }
  | { type: 'steer'; text: string; commandId?: string }
  | { type: 'stop'; stop: Stop; commandId?: string }
  /** The holder has handed the run over, so the next resume does not follow a crash. */
  | { type: 'suspend' }
  | { type: 'timeUp' }
  /** The app sent something that the run could not take. */
  | { type: 'refused'; error: Reason; questionId?: string; commandId?: string }
  /** `progress` events, which are not stored, may use the numbers up to `seq`. */
  | { type: 'reserve'; seq: number }
  /** Only in format 1: every call was idle. */
  | { type: 'wait' };

/** One line of the journal: a fact from outside the machines, in the one order of arrival. */
export type Entry = EntryBody & {
  at: number;
  /** How far the clock jumped forward just before this entry. That time counts toward no limit. */
  skippedMs?: number;
};
