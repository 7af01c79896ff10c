import type { Budget } from '../../machines/budget.js';
import type { Stop } from '../../machines/coordinator-context.js';
import type { TeamTerms } from '../../machines/effects.js';
import type { Task } from '../../machines/task.js';
import type { Route } from '../../routes/route.js';
import type { CheckedSignal } from '../../signals/signal.js';
import type { Reason } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import type { Usage } from '../../values/usage.js';

/** Raise it, and migrate in `readJournal`, when an old journal would no longer replay to the same run. */
export const JOURNAL_FORMAT = 1;

export type { Budget };

/** All that a replay needs to know of a run before its first effect. */
export interface RunTerms {
  runId: string;
  scope: string;
  team: TeamTerms;
  task: Task;
  route: Route;
  maxRoute: Route;
  budget: Budget;
  concurrency: number;
}

/** What a function asks. With `problem`, it asks again because the answer failed its schema. */
export interface Asking {
  name: string;
  text: string;
  data?: Json;
  problem?: string;
}

/**
 * `job` is an effect's key, and `key` is a delegation's or coordinator's. `site` marks a run that something
 * other than a plain process drives, which a lease cannot say: it expires while every worker is down.
 */
export type EntryBody =
  | { type: 'start'; format: number; terms: RunTerms; site?: string }
  | { type: 'resume'; budget?: Budget; site?: string }
  | { type: 'done'; job: string; value: unknown }
  | { type: 'failed'; job: string; error: Reason; retryable: boolean }
  | { type: 'signal'; key: string; signal: CheckedSignal }
  | { type: 'spend'; key: string; usage: Usage }
  | { type: 'step'; job: string; name: string; value: Json }
  | { type: 'ask'; job: string; asking: Asking }
  | { type: 'answer'; id: string; answer: Json }
  | { type: 'accept'; job: string; name: string }
  | { type: 'lost'; job: string }
  | { type: 'wait' }
  | { type: 'stop'; stop: Stop };

/** One line of the journal: an effect's result or an event from outside, in the one order of arrival. */
export type Entry = EntryBody & { at: number };
