import type { AnyActorRef, AnyEventObject } from 'xstate';
import type { Budget } from '../../machines/budget.js';
import type { Effects } from '../../machines/effects.js';
import type { Action, Result } from '../../machines/outcome.js';
import type { TeamLessons } from '../../recall/extract-entries.js';
import type { RunKey } from '../../recall/knowledge.js';
import type { CheckedSignal, RoutedSignal } from '../../signals/signal.js';
import type { Reason } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import type { Usage } from '../../values/usage.js';
import type { CallEntry, EntryBody, NoReply } from './entry.js';

/** What the core asks the runner to do. A replay drops these. */
export type Command =
  | { type: 'start'; request: CallRequest; actor: EffectActor }
  | { type: 'tell'; job: string; message: ToCall }
  /** Replaces any timer with this key. When it fires, the runner records `entry`. */
  | { type: 'setTimer'; key: string; ms: number; entry: EntryBody }
  | { type: 'clearTimer'; key: string }
  | { type: 'record'; entry: EntryBody }
  /** The app has sent `team.logic` this event. */
  | { type: 'submit'; event: AnyEventObject };

/** The actor that a state invoked for an effect. A specialist's own logic runs as its child. */
export interface EffectActor {
  self: AnyActorRef;
  sendBack(event: AnyEventObject): void;
  receive(listener: (event: AnyEventObject) => void): void;
}

type WithResults<Name extends 'digest' | 'arbitrate' | 'synthesize'> = Omit<
  Effects[Name]['args'],
  'results'
> & {
  results: Result[];
};

/** The arguments of each effect that needs the team's code or its store, once the core has completed them. */
export interface CallArgs {
  recall: Effects['recall']['args'];
  digest: WithResults<'digest'> & { usage: Usage };
  screen: Effects['screen']['args'];
  store: Effects['store']['args'];
  execute: Omit<Effects['execute']['args'], 'earlier'> & { earlier: Action[] };
  verify: Effects['verify']['args'];
  judgeEscalation: Effects['judgeEscalation']['args'];
  arbitrate: WithResults<'arbitrate'>;
  synthesize: WithResults<'synthesize'>;
  judgeOutput: Effects['judgeOutput']['args'];
  close: TeamLessons[];
}

export type CalledEffect = { [Name in keyof CallArgs]: { name: Name; args: CallArgs[Name] } }[keyof CallArgs];

/** All that one call needs, as JSON, so that it can run in another process. */
export interface CallRequest extends RunKey {
  effect: CalledEffect;
  /** The job's key, which is the same after a crash, a retry or a wait. */
  job: string;
  subject: string;
  /** The key of the delegation or coordinator that the job belongs to. */
  key: string;
  path: string[];
  lineage: string[];
  thread?: string;
  recall?: 'thread' | false;
  budget: Budget;
  steps: [name: string, value: Json][];
  /** The questions that earlier calls of this job asked, whether or not they have an answer. */
  asked: [name: string, question: { text: string; data?: Json }][];
  inbox: readonly RoutedSignal[];
  /** Signals that an earlier call of this job sent. They are not sent again. */
  sent: CheckedSignal[];
  /** Present when the call starts after the budget is spent. */
  stop?: StopRequest;
  traceparent?: string;
}

/** Asks a call to end soon. It may start no more steps, and says `lost` unless it returns first. */
export interface StopRequest {
  type: 'stop';
  reason: Reason;
  /** How long it may wait for something other than the storing of its steps. */
  graceMs: number;
  /** With this, it waits only for those of its actions, or of all its steps, that have begun. */
  waitFor?: 'actions' | 'steps';
}

/** What a call in progress says. Nothing follows `done`, `failed` or `lost`. */
export type FromCall =
  | CallEntry
  | NoReply
  | { type: 'signal'; signal: CheckedSignal }
  | { type: 'spend'; usage: Usage }
  | { type: 'progress'; text: string };

/** What a call in progress is told. Nothing follows `abort`. */
export type ToCall =
  | { type: 'abort'; reason: Reason }
  | StopRequest
  | { type: 'signal'; signal: RoutedSignal }
  | { type: 'stored'; name: string }
  | { type: 'answer'; name: string; answer: Json };

export const endsCall = ({ type }: FromCall): boolean =>
  type === 'done' || type === 'failed' || type === 'lost';

/** When one of these fails, nothing is recorded, so that the run can be resumed once the store works again. */
export const usesStore = ({ name }: { name: keyof Effects }): boolean =>
  name === 'recall' || name === 'store' || name === 'close';

export const NOT_NEEDED: Reason = { code: 'aborted', message: 'The run no longer needs this work.' };
