import { stop } from '../../machines/coordinator-context.js';
import type { Entry } from '../core/entry.js';

const MAX_STALLS = 3;
const PROGRESS: Entry['type'][] = ['start', 'done', 'failed', 'step', 'answer', 'steer', 'suspend'];

export const CRASH_LOOP = stop(
  'failed',
  'crash-loop',
  `The run stalled ${MAX_STALLS} times with no progress. Its work may be what stops the process.`,
);

/** For a run that has just stalled. Each `resume` since its last progress followed an earlier stall. */
export function isCrashLoop(entries: Entry[]): boolean {
  const sinceProgress = entries.slice(entries.findLastIndex(({ type }) => PROGRESS.includes(type)));
  return sinceProgress.filter((entry) => entry.type === 'resume' && entry.recovery).length + 1 >= MAX_STALLS;
}
