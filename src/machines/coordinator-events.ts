import type { Rejection } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { AttentionSignal, EscalationSignal, RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Usage } from '../values/usage.js';
import type { Budget } from './budget.js';
import type { Assignment, PublishedState, Stop } from './coordinator-context.js';
import type { CoordinatorEffect, EffectEvent } from './effects.js';
import type { Escalation } from './escalation.js';
import type { Outcome, Question, Result } from './outcome.js';
import type { RunEvent } from './run-event.js';

/** What an app may send to `team.logic`. */
export type TeamCommand =
  | { type: 'run.cancel' }
  | { type: 'run.steer'; text: string }
  | { type: 'question.answer'; id: string; answer: Json }
  | AttentionSignal
  | EscalationSignal;

/** A signal that is in the journal. `sender` is its delegation's key, or `''` for the app. */
export type RecordedSignal = RoutedSignal & { sender: string; output?: Json };

/** How a delegation ended. */
export interface DelegationEnd {
  status: Result['status'];
  output?: Json;
  error?: Reason;
  unmet?: string[];
}

/** The run was resumed. Each coordinator passes this down to its nested teams. */
export type ResumeEvent = { type: 'run.resume'; version: number; maxRoute?: Route };

/** Facts from the journal. The chart decides what follows from them. */
type FromCore =
  | { type: 'run.begin'; assignment: Assignment }
  | ResumeEvent
  | { type: 'run.stop'; stop: Stop }
  | { type: 'correction.stored'; text: string; commandId?: string }
  | { type: 'budget.updated'; budget: Budget; usage: Usage }
  | { type: 'budget.timeUp'; budget: Budget }
  /** No call is making progress, and none can start. */
  | { type: 'run.idle'; questions: Question[]; outOfDelegations: boolean; budget: Budget }
  /** Something has come that a waiting run can act on. */
  | { type: 'run.wake' };

/** What became of storing the run. These are not in the journal. */
type FromRunner =
  | { type: 'run.published'; events: RunEvent[]; state: PublishedState }
  | { type: 'run.closed'; outcome: Outcome }
  | { type: 'run.halt'; stop: Stop }
  | { type: 'run.refused'; error: unknown };

type FromSpecialist =
  | RecordedSignal
  | { type: 'delegation.returned'; key: string; output: Json }
  | { type: 'delegation.ended'; key: string; id: string; end: DelegationEnd };

type Raised =
  | { type: 'route.start'; route: Route }
  | { type: 'route.deepen'; reason: string }
  | { type: 'plan.needed' }
  | { type: 'plan.refused'; rejections: Rejection[]; plan?: Json }
  | { type: 'blocker.raised'; key: string; summary: string }
  | { type: 'escalation.raised'; escalation: Escalation }
  | { type: 'round.ended' }
  | { type: 'round.weigh' }
  | { type: 'pass.needed' };

export type CoordinatorEvent =
  TeamCommand | FromCore | FromRunner | FromSpecialist | Raised | EffectEvent<CoordinatorEffect>;
