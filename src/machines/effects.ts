import { fromCallback } from 'xstate';
import type { PassedDigest } from '../digest/check-plan.js';
import type { Digest, Rejection } from '../digest/digest.js';
import type { KnowledgeEntry } from '../recall/knowledge.js';
import type { Envelopes } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';
import type { RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { ResultRecord } from './delegations.js';
import type { Escalation } from './escalation.js';
import type { RunNode } from './node.js';
import type { Conflict } from './outcome.js';
import type { Task } from './task.js';

/** What the machines know of a team. It is recorded, so that a replay needs none of the team's code. */
export interface TeamConfig {
  name: string;
  envelopes: Envelopes;
  maxRoute?: Route;
}

/** What the machines know of a specialist. */
export interface SpecialistConfig {
  maxRetries: number;
  timeoutMs?: number;
  /** Whether its team has a `verify`. */
  verified: boolean;
  /** Present when the specialist is a nested team. */
  team?: TeamConfig;
}

/** A plan that has passed the gate. */
export interface PassedPlan {
  digests: (PassedDigest & { config: SpecialistConfig })[];
  next: 'synthesize' | 'digest';
  route: Route;
  /** The attachments of earlier turns that its digests name. */
  attachments?: Task['attachments'];
}

/** What one call of `digest` returned, with the gate's verdict. `needsPolicy` is false when no policy applies. */
export type Draft =
  | { kind: 'plan'; plan: PassedPlan; needsPolicy: boolean }
  | { kind: 'rejected'; rejections: Rejection[]; plan?: Json }
  | { kind: 'answer'; output: Json; needsPolicy: boolean }
  | { kind: 'cannot-proceed'; message: string };

/** The policies' joint verdict, once any person has answered. */
export interface Verdict {
  verdict: 'allow' | 'deny' | 'override';
  reason?: string;
}

interface Findings {
  task: Task;
  route: Route;
  results: ResultRecord[];
  signals: RoutedSignal[];
  conflicts: Conflict[];
}

/** Everything that the machines cannot do themselves: named calls, with JSON in and JSON out. */
export interface Effects {
  recall: { args: { ticket: string }; value: KnowledgeEntry[] };
  digest: {
    args: Findings & {
      envelopes: Envelopes;
      maxRoute: Route;
      round: number;
      recalled: KnowledgeEntry[];
      rejections: Rejection[];
      refused?: Json;
    };
    value: Draft;
  };
  screen: { args: { task: Task; plan: PassedPlan | undefined }; value: { rejections: Rejection[] } };
  store: { args: { plan: PassedPlan | undefined; keys: string[] }; value: { stored: number } };
  dispatch: { args: { plan: PassedPlan | undefined }; value: null };
  execute: {
    args: {
      digest: Digest;
      inputs: Record<string, Json>;
      constraints: string[];
      route: Route;
      attempt: number;
      timeoutMs?: number;
      /** The keys of the delegations whose actions are this one's `earlier`. */
      earlier: string[];
    };
    value: Json;
  };
  backoff: { args: { delayMs: number }; value: null };
  enter: { args: { digest: Digest; route: Route }; value: null };
  verify: { args: { digest: Digest; output: Json; route: Route }; value: { unmet: string[] } };
  judgeEscalation: { args: { task: Task; escalation: Escalation | undefined }; value: Verdict };
  arbitrate: {
    args: Pick<Findings, 'task' | 'route' | 'results'> & { conflict: Conflict | undefined };
    value: { decision?: string };
  };
  synthesize: { args: Findings; value: { output: Json; needsPolicy: boolean } };
  judgeOutput: { args: { task: Task; output: Json }; value: Verdict };
  close: { args: null; value: null };
}

export type EffectName = keyof Effects;
export type SpecialistEffect = 'execute' | 'backoff' | 'enter' | 'verify';
export type CoordinatorEffect = Exclude<EffectName, SpecialistEffect>;

/** An effect's name with its arguments. */
export type Effect = { [Name in EffectName]: { name: Name; args: Effects[Name]['args'] } }[EffectName];

/** The two events with which each effect can end. Failures are plain values, never errors of the actor. */
export type EffectEvent<Names extends EffectName> = {
  [Name in Names]:
    | { type: `${Name}.done`; value: Effects[Name]['value'] }
    | { type: `${Name}.failed`; error: Reason; retryable: boolean };
}[Names];

export interface EffectInput<Name extends EffectName = EffectName> {
  node: RunNode;
  args: Effects[Name]['args'];
}

/**
 * Declares the actor that a state invokes to wait for an effect. The core provides its implementation.
 * Leaving the state aborts the effect.
 */
export const declareEffect = <Name extends EffectName>() =>
  fromCallback<{ type: string }, EffectInput<Name>>(() => {});
