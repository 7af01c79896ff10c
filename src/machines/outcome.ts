import type { Digest } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { Confidence, RoutedOf } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Usage } from '../values/usage.js';

/** A step or a tool call: something that a delegation did, and that must not be done twice. Long values are cut. */
export interface Action {
  name: string;
  input?: Json;
  output?: Json;
  /** The message of what it threw. */
  error?: string;
  /** It had begun when its work was aborted, so it may have happened. */
  unfinished?: true;
}

/** What every result has, whatever became of its delegation. */
export interface ResultFields<Name extends string = string> {
  /** The delegation's id. */
  id: string;
  specialist: Name;
  digest: Digest;
  /** A later delegation with its id redid this work, or a correction stopped it. Until then a result stands. */
  superseded: boolean;
  /** The last level that it signalled, or `low` if `verify` found a criterion unmet. */
  confidence?: Confidence;
  /** What `verify` found unmet, if anything. */
  unmet?: string[];
  /** Present when one of its inputs has since been redone. */
  stale?: true;
  /** Present when a fork took it from its origin. Its usage is then zero. */
  reused?: true;
  /** Its retries, its `verify` and its nested team included. */
  usage: Usage;
  /** Its steps and tool calls in order, those of its nested team included. Results that release 0.1 stored have none. */
  actions: Action[];
}

/** What came of one delegation. */
export type Result<Name extends string = string, Output = unknown> = ResultFields<Name> &
  (
    | { status: 'done'; output: Output; error?: undefined }
    | { status: 'failed' | 'cancelled'; output?: Output; error: Reason }
  );

/** A conflict that a specialist raised, or that different positions on a topic became. */
export type Conflict = RoutedOf<'signal.conflict'> & {
  blocking: boolean;
  /** What `arbitrate` decided. */
  decision?: string;
  /** Present when the work that raised it has since been redone. */
  superseded?: true;
};

/** A question for a person. */
export interface Question {
  id: string;
  /** An `approval` takes yes or no. Questions that release 0.1 stored have no kind. */
  kind: 'approval' | 'input';
  text: string;
  data?: Json;
  /** The JSON Schema of a valid answer, if the question's schema can give one. */
  schema?: Json;
  /** The delegation ids from the root team down to whoever asks. Empty for the root coordinator. */
  path: string[];
}

/** What every outcome has, whatever its status. */
export interface OutcomeFields<TeamResult = Result> {
  runId: string;
  /** The route on which the run ended. */
  route: Route;
  /** Finished work, in delegation order. */
  results: TeamResult[];
  conflicts: Conflict[];
  /** What a `waiting` run waits for. */
  questions: Question[];
  /** Summed over the tree, refused digests and retries included. */
  usage: Usage;
}

/** How a run ended, or why it waits. */
export type Outcome<Output = unknown, TeamResult = Result> = OutcomeFields<TeamResult> &
  (
    | { status: 'completed'; output: Output; reason?: undefined }
    | { status: 'waiting'; output?: undefined; reason?: undefined }
    | { status: 'partial' | 'blocked' | 'failed' | 'cancelled'; output?: Output; reason: Reason }
  );

/** An outcome's status. */
export type Status = Outcome['status'];

/** Whether a result is good enough for a run to complete on. The same on every route. */
export function meetsBar(result: Pick<Result, 'status' | 'confidence' | 'stale'>): boolean {
  return result.status === 'done' && result.confidence !== 'low' && !result.stale;
}
