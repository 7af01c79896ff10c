import type { Effect } from '../../machines/effects.js';
import type { RunNode } from '../../machines/node.js';
import type { CheckedSignal } from '../../signals/signal.js';
import { COORDINATOR_TIMEOUT_MS, MAX_TEAM_DEPTH, SPECIALIST_TIMEOUT_MS } from '../../values/limits.js';
import type { EffectActor, ToCall } from './commands.js';
import type { CallEntry } from './entry.js';
import type { Stopwatch } from './stopwatch.js';

/** An effect that a machine is waiting for. After a crash, a wait or a lost worker, it gets a new call. */
export interface Job {
  /** Such as `/0/execute` or `/digest.2`. */
  key: string;
  subject: string;
  effect: Effect;
  node: RunNode;
  actor: EffectActor;
  /** `queued` waits for a slot or the budget, `asking` for a person, and `refused` failed the interlock. */
  state: 'queued' | 'running' | 'asking' | 'refused' | 'closed';
  /** `idle` does nothing but wait for answers, and `stopped` ended because it was asked to. */
  call: 'none' | 'busy' | 'idle' | 'stopped';
  stopwatch: Stopwatch;
  sent: CheckedSignal[];
  /** Answers that the call gets when it has a slot again. */
  undelivered: ToCall[];
}

export const hasCall = ({ call }: Job): boolean => call === 'busy' || call === 'idle';

/** What a job is about. A key tells only its position, so each entry names this too, and a replay compares them. */
export function subjectOf({ name, args }: Effect, { path }: RunNode): string {
  switch (name) {
    case 'digest':
      return `round ${args.round} on ${args.route}`;
    case 'screen':
    case 'store':
    case 'dispatch':
      return `the plan for ${args.plan?.digests.map(({ digest }) => digest.handoff.id ?? digest.handoff.to)}`;
    case 'arbitrate':
      return `conflict ${args.conflict?.id}`;
    case 'judgeEscalation':
      return `escalation ${args.escalation?.signal.id}`;
    case 'synthesize':
      return `${args.results.length} results`;
    default:
      return path.join('/');
  }
}

/** The result of `dispatch` or `enter`. They need no call: a machine rests in them so that the interlock can act. */
export function resultWithoutCall({ effect, node }: Job): CallEntry | undefined {
  if (effect.name !== 'dispatch' && effect.name !== 'enter') return undefined;
  if (effect.name === 'dispatch' || node.lineage.length + 2 <= MAX_TEAM_DEPTH)
    return { type: 'done', value: null };
  const message = `"${effect.args.digest.handoff.to}" is past the team nesting limit of ${MAX_TEAM_DEPTH}.`;
  return { type: 'failed', error: { code: 'limit-exceeded', message }, retryable: false };
}

/** A time that was set for this job. It is a deadline, so it also counts the time before a crash. */
export function deadlineOf({ name, args }: Effect): number | undefined {
  if (name === 'backoff') return args.delayMs;
  return name === 'execute' ? args.timeoutMs : undefined;
}

/** Without a deadline, the limit only guards against a hang, and starts again with each call. */
export function timeLimitOf(effect: Effect): number {
  return deadlineOf(effect) ?? (effect.name === 'execute' ? SPECIALIST_TIMEOUT_MS : COORDINATOR_TIMEOUT_MS);
}

const POLICY_EFFECTS = ['screen', 'judgeEscalation', 'judgeOutput'];

/** What is recorded when a job reaches its time limit. */
export function resultAtTimeLimit(effect: Effect): CallEntry {
  if (effect.name === 'backoff') return { type: 'done', value: null };
  const coordinatorFunction = POLICY_EFFECTS.includes(effect.name) ? 'policy' : effect.name;
  const who = effect.name === 'execute' ? `"${effect.args.digest.handoff.to}"` : coordinatorFunction;
  const ms = timeLimitOf(effect);
  const limit = ms > 60_000 && ms % 60_000 === 0 ? `${ms / 60_000} minutes` : `${ms} ms`;
  const error = { code: 'timeout', message: `${who} timed out at its limit of ${limit}.` };
  return { type: 'failed', error, retryable: true };
}
