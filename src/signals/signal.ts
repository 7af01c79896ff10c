import type { Json } from '../values/json.js';

/** How sure a specialist is of its work. */
export type Confidence = 'high' | 'medium' | 'low' | 'blocker';

/** Delegation ids, `'all'`, or `'coordinator'`. */
export type Address = string | readonly string[];

/** What every signal has. */
export interface SignalFields {
  /** One line, at most 280 characters. */
  summary: string;
  /** A newer signal of the same sender, type and topic replaces the older. */
  topic?: string;
  /** Who hears it besides the coordinator, who always hears first. Default: nobody else. */
  to?: Address;
  /** At most 5 strings of 500 characters. */
  evidence?: readonly string[];
}

/** Tells the specialists named in `to` about something that changes their work. */
export interface AttentionSignal extends SignalFields {
  type: 'signal.attention';
  to: Address;
}

/** Reports how sure the sender is. `low` causes one more pass. `blocker` cancels the sender and deepens the route. */
export interface ConfidenceSignal extends SignalFields {
  type: 'signal.confidence';
  level: Confidence;
}

/** Evidence against something that the team assumes. It goes to `arbitrate` when the round ends. */
export interface ConflictSignal extends SignalFields {
  type: 'signal.conflict';
  evidence: readonly string[];
  /** Whether the run may not complete until it is decided. Default `true`. */
  blocking?: boolean;
}

/** Starts the delegations that wait for the sender's output. The sender keeps running. */
export interface HandoffSignal extends SignalFields {
  type: 'signal.handoff';
  /** The output of the first handoff becomes the input of the waiting delegations. The routed signal omits it. */
  output?: unknown;
  confidence?: Exclude<Confidence, 'blocker'>;
}

/** Aborts all running work at once, and goes to `policy`. */
export interface EscalationSignal extends SignalFields {
  type: 'signal.escalation';
  reason: 'policy' | 'unsafe' | 'deadline' | 'assumption';
}

/** A vote for a position on a topic. When the round ends, the coordinator gets one signal for each topic. */
export interface ConsensusSignal extends SignalFields {
  type: 'signal.consensus';
  topic: string;
  position: string;
}

/** What a specialist sends. There are no other types of signal. */
export type Signal =
  AttentionSignal | ConfidenceSignal | ConflictSignal | HandoffSignal | EscalationSignal | ConsensusSignal;

/** A signal that passed `parseSignal`: a handoff's output is known to be JSON. */
export type CheckedSignal = Exclude<Signal, HandoffSignal> | (HandoffSignal & { output?: Json });

/** One sender who holds a position. */
export interface Supporter {
  from: string;
  summary: string;
  evidence: readonly string[];
}

/** One side of a disagreement. */
export interface Position {
  position: string;
  supporters: Supporter[];
}

/** A signal as its recipients get it, with the `id` and `from` that the runtime adds. */
export type RoutedSignal = { id: string; from: string } & (
  | AttentionSignal
  | ConfidenceSignal
  | (ConflictSignal & { positions?: Position[] })
  | Omit<HandoffSignal, 'output'>
  | EscalationSignal
  | (ConsensusSignal & { supporters?: Supporter[] })
);

/** A routed signal of one type. */
export type RoutedOf<Type extends Signal['type']> = Extract<RoutedSignal, { type: Type }>;

/** What happened to a signal. `replaced` means that it was delivered in place of an older one. */
export type Fate = 'delivered' | 'suppressed' | 'replaced' | 'held';

/** Why a signal was held. */
export type HoldReason = 'consensus' | 'past-cap' | 'audience-too-wide' | 'unknown-recipient' | 'flood';

/** A signal and what became of it. */
export interface Routing {
  signal: RoutedSignal;
  fate: Fate;
  /** The specialists that it reaches, by delegation id. The coordinator hears first, and is not listed. */
  recipients: string[];
  /** Present when the fate is `held`. */
  reason?: HoldReason;
}

/** The `from` of signals that the runtime composes, and the default address. */
export const COORDINATOR = 'coordinator';
export const EVERYONE = 'all';

export const signalLimits = { line: 280, evidenceItems: 5, evidenceLength: 500, urgent: 16 } as const;

/** Whether a signal is exempt from the route's limit on signals. */
export function isUrgent(signal: Signal): boolean {
  if (signal.type === 'signal.confidence') return signal.level === 'blocker';
  if (signal.type === 'signal.conflict') return signal.blocking !== false;
  return signal.type === 'signal.escalation';
}

/** The `from` of a signal that the app sent. */
export const APP = 'host';
