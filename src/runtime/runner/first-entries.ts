import { stop } from '../../machines/coordinator-context.js';
import { CHART_VERSION } from '../../machines/version.js';
import { SignalboxError } from '../../values/error.js';
import type { Core } from '../core/core.js';
import { type Entry, type EntryBody, JOURNAL_FORMAT } from '../core/entry.js';
import type { RunRequest } from './backend.js';

const MAX_STALLS = 3;
const PROGRESS: Entry['type'][] = ['start', 'done', 'failed', 'step', 'answer', 'steer', 'suspend'];

const CRASH_LOOP = stop(
  'failed',
  'crash-loop',
  `The run stalled ${MAX_STALLS} times with no progress. Its work may be what stops the process.`,
);

/** The entries with which a holder takes a run. `core` has replayed the stored `entries`. Throws for a wrong request. */
export function firstEntries(
  request: RunRequest,
  core: Core,
  entries: Entry[],
  backend?: string,
): EntryBody[] {
  const holder = { format: JOURNAL_FORMAT, version: CHART_VERSION, backend };
  if ('start' in request) return [{ type: 'start', ...holder, config: request.start }];
  const { answers, commands = [], recovery, ...limits } = request.resume;
  const hasStalled = recovery && core.status === 'running';
  if (recovery && !hasStalled && commands.length === 0)
    throw new SignalboxError('run-locked', 'Another process has resumed the run already.');
  const news = Object.entries(answers).filter(([id, answer]) => core.questions.isNew(id, answer));
  return [
    { type: 'resume', ...holder, ...limits, ...(hasStalled && { recovery }) },
    ...(hasStalled && isCrashLoop(entries) ? [{ type: 'stop', stop: CRASH_LOOP } as const] : []),
    ...news.map(([id, answer]): EntryBody => ({ type: 'answer', id, answer })),
  ];
}

/** For a run that has just stalled. Each `resume` since its last progress followed an earlier stall. */
function isCrashLoop(entries: Entry[]): boolean {
  const sinceProgress = entries.slice(entries.findLastIndex(({ type }) => PROGRESS.includes(type)));
  return sinceProgress.filter((entry) => entry.type === 'resume' && entry.recovery).length + 1 >= MAX_STALLS;
}
