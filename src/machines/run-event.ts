import type { Digest, Rejection } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { Routing } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Conflict, Outcome, Question, Result } from './outcome.js';

/** Where a coordinator is in its work. */
export type Phase =
  | 'starting'
  | 'recalling'
  | 'digesting'
  | 'delegating'
  | 'converging'
  | 'arbitrating'
  | 'interrupted'
  | 'steering'
  | 'synthesizing'
  | 'closing'
  | 'closed';

/** What every event has. */
export interface EventFields {
  runId: string;
  /** Rises with each event of the run. `progress` takes numbers and is not stored, so a trace can have gaps. */
  seq: number;
  /** Milliseconds since the epoch. */
  at: number;
  /**
   * Delegation ids from the root team down: empty for the root coordinator. What a delegation does (its
   * start, end, progress, signals and questions) ends in its own id; what a coordinator does ends in its team's.
   */
  path: string[];
}

/** An event without the fields that the runtime adds. */
export type EventBody<TeamOutcome = Outcome> =
  | {
      type: 'run.started';
      team: string;
      ticket: string;
      attachments: string[];
      constraints: string[];
      route: Route;
      thread?: string;
      /** For a fork, the id of its origin. */
      forkOf?: string;
      /** The W3C trace context of a run that started with telemetry. */
      traceparent?: string;
    }
  | { type: 'run.resumed'; team: string; thread?: string; traceparent?: string }
  | {
      type: 'run.steered';
      text: string;
      /** Set when a run's handle sent the correction. */
      commandId?: string;
    }
  | { type: 'phase.changed'; phase: Phase }
  | { type: 'route.changed'; from: Route; to: Route; reason: string }
  | { type: 'knowledge.recalled'; entries: { runId: string; approach: string; problemStatement: string }[] }
  | {
      type: 'digest.rejected';
      rejections: Rejection[];
      round: number;
      /** The refused draft, if it was JSON. */
      plan?: Json;
    }
  | { type: 'digest.accepted'; id: string; digest: Digest; substance: number; thin: boolean; round: number }
  | { type: 'delegation.started'; id: string; specialist: string; route: Route }
  | { type: 'delegation.retrying'; id: string; attempt: number; delayMs: number; error: Reason }
  | { type: 'delegation.finished'; result: Result }
  /** A fork keeps this result of its origin. If redone work then signals it, it starts after all. */
  | { type: 'delegation.reused'; result: Result }
  | { type: 'progress'; text: string }
  | ({ type: 'signal.routed' } & Routing)
  | { type: 'conflict.arbitrated'; conflict: Conflict }
  | { type: 'question.asked'; question: Question }
  | { type: 'question.answered'; id: string; answer: Json }
  | { type: 'question.withdrawn'; id: string }
  | {
      type: 'input.refused';
      error: Reason;
      /** Set when an answer was refused. */
      questionId?: string;
      /** Set when a run's handle sent what was refused. */
      commandId?: string;
    }
  /** A piece of the run's answer. */
  | { type: 'output.delta'; text: string }
  /** The pieces so far no longer count. */
  | { type: 'output.reset' }
  | { type: 'run.waiting'; outcome: TeamOutcome }
  | { type: 'run.finished'; outcome: TeamOutcome };

/** Something that happened in a run. Later releases may add types. */
export type RunEvent<TeamOutcome = Outcome> = EventFields & EventBody<TeamOutcome>;
