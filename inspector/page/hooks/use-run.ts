import type { RunKey } from '../../../src/recall/knowledge.js';
import type { ShownRun } from '../../status-of-run.js';
import { IDLE_POLL_MS, type RunUpdate } from '../../viewer/protocol.js';
import { Refusal, read } from '../model/api.js';
import { type Polled, unlessSame, usePolling } from './use-polling.js';

const LIVE_POLL_MS = 250;

export interface FollowedRun {
  /** All of its events so far. Absent while the store has no such run. */
  update?: RunUpdate;
  /** How many different runs have had this id while the page was open. */
  generation: number;
  notice?: string;
}

const GONE = 'This run is no longer in the store. It was deleted, or the store was replaced.';
const REPLACED = 'The run that was open here is gone. This is the run that has its id now.';

/** Follows a run, also after its end, because it may be deleted and its id used again. Only new events are fetched. */
export function useRun({ runId, scope }: RunKey): Polled<FollowedRun> {
  const readAfter = (after: number) => read<RunUpdate>('run', { run: runId, scope, after });

  async function follow(last: FollowedRun = { generation: 0 }): Promise<FollowedRun> {
    const { update: old, generation } = last;
    const next = await readAfter(old?.events.at(-1)?.seq ?? 0);
    if (!old || !isSameRun(old.summary, next.summary)) {
      const update = old ? await readAfter(0) : next;
      return { update, generation: generation + 1, notice: generation > 0 ? REPLACED : undefined };
    }
    const summary = unlessSame(old.summary, next.summary);
    const progress = unlessSame(old.progress, next.progress);
    const events = next.events.length === 0 ? old.events : [...old.events, ...next.events];
    const isSame = summary === old.summary && progress === old.progress && events === old.events;
    return isSame ? last : { ...last, update: { summary, events, progress } };
  }

  return usePolling<FollowedRun>(
    JSON.stringify([runId, scope]),
    (last) =>
      follow(last).catch((error: unknown) => {
        if (!(error instanceof Refusal && error.status === 404)) throw error;
        const generation = last?.generation ?? 0;
        return { generation, notice: generation > 0 ? GONE : error.message };
      }),
    ({ update }) => (update?.summary.status === 'running' ? LIVE_POLL_MS : IDLE_POLL_MS),
  );
}

/** A run that has ended never changes, so any difference then means another run, or an older copy from a backup. */
function isSameRun(old: ShownRun, next: ShownRun): boolean {
  const isOpen = old.status === 'running' || old.status === 'waiting';
  const follows = isOpen || (next.status === old.status && next.updatedAt === old.updatedAt);
  return follows && old.createdAt === next.createdAt && old.title === next.title && old.team === next.team;
}
