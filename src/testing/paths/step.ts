import type { AnyEventObject } from 'xstate';
import type { Budget } from '../../machines/budget.js';
import type { EffectName } from '../../machines/effects.js';
import { parentKey } from '../../machines/node.js';
import type { FromCall } from '../../runtime/core/commands.js';
import type { Core } from '../../runtime/core/core.js';
import { type Job, resultAtTimeLimit } from '../../runtime/core/job.js';
import type { Script } from './script.js';

/** One thing that happens to a run: a call says something, the app sends an event, or the process fails. */
export type Step =
  | { type: 'say'; job: Job; message: Exclude<FromCall, { type: 'progress' }> }
  | { type: 'send'; event: AnyEventObject }
  | { type: 'resume'; budget?: Budget }
  | { type: 'storeFails' | 'reuseId' };

/** Where a run stands: the first of its running jobs, among the others. */
export interface Position {
  /** The job's key without its count, such as `/0/execute` or `/digest`. */
  id: string;
  /** The number of the root team's last accepted plan. */
  round: number;
  job: Job;
  running: Job[];
  /** The running jobs of the same kind in the same team, `job` first. */
  peers: Job[];
  script: Script;
}

/** A way for a run to leave the path on which all goes well. */
export interface Deviation {
  /** `$` stands for whoever does the position's job. */
  text: string;
  on: EffectName[];
  /** False if it cannot happen at this position. */
  steps(position: Position): Step[] | false;
  /** It replaces what a function does, so the team must have that function, and it must not be real. */
  scripts?: true;
  /** It is tried on every specialist, and not only on the first. */
  everyone?: true;
  /** What may follow it. Nothing else does, which keeps the search small. */
  next?: Deviation[];
}

/** A deviation, and where it happens: a position's id, or `firstWorkOf` a round. */
export interface Branch {
  deviation: Deviation;
  at: string;
  text: string;
}

export const say = (job: Job, message: Extract<Step, { type: 'say' }>['message']): Step => ({
  type: 'say',
  job,
  message,
});
export const send = (event: AnyEventObject): Step => ({ type: 'send', event });
export const done = (job: Job, value: unknown) => say(job, { type: 'done', value });
export const failed = (job: Job, code: string, retryable = false) =>
  say(job, { type: 'failed', error: { code, message: 'A scripted failure.' }, retryable });
/** Advancing the clock would time out every call at once, so this one call reports what its timer would. */
export const timedOut = (job: Job) => say(job, resultAtTimeLimit(job.effect));

/** A deviation that replaces the result of one of the coordinator's functions. */
export const scripts = (text: string, on: EffectName, step: (job: Job) => Step): Deviation => ({
  text,
  on: [on],
  scripts: true,
  steps: ({ job }) => [step(job)],
});

/** Names the first position of a round at which a deviation can happen. */
export const firstWorkOf = (round: number) => `round ${round}`;

/** Nothing once the run has ended or waits. */
export function positionOf(core: Core, script: Script): Position | undefined {
  const running = core.jobs.all.filter(({ state }) => state === 'running');
  const order = ({ node }: Job) => node.key.replace(/\d+/g, (index) => index.padStart(4, '0'));
  const [job] = running.sort((a, b) => (order(a) < order(b) ? -1 : 1));
  if (!job || core.status !== 'running') return undefined;
  const isPeer = ({ effect, node }: Job) =>
    effect.name === job.effect.name && parentKey(node.key) === parentKey(job.node.key);
  const round: number = core.root?.getSnapshot().context.round.number;
  return {
    id: `${job.node.key}/${job.effect.name}`,
    round,
    job,
    running,
    peers: running.filter(isPeer),
    script,
  };
}

/** The steps of a deviation, if it can happen at this position. */
export function stepsOf(deviation: Deviation, position: Position): Step[] | false {
  const { job, script } = position;
  if (!deviation.on.includes(job.effect.name)) return false;
  if (deviation.scripts && (!script.callsUser(job) || script.isReal(job))) return false;
  return deviation.steps(position);
}
