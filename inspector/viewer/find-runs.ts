import type { RunKey } from '../../src/recall/knowledge.js';
import { nameOfRun } from '../../src/runtime/store/held-runs.js';
import { type ListRunsOptions, listRuns, searchRuns } from '../../src/runtime/store/list-runs.js';
import { findRun } from '../../src/runtime/store/read-journal.js';
import type { Store } from '../../src/runtime/store/store.js';
import { type ShownRun, statusOfRun } from '../status-of-run.js';
import { LISTED_RUNS, SHOWN_TURNS } from './protocol.js';

/** Only `search` tells whether a run is stalled, and a store need not have it. */
export async function findShownRun(store: Store, run: RunKey): Promise<ShownRun> {
  const [listed] = (await store.journal.search?.({ ...run, limit: 1 })) ?? [];
  return listed ?? findRun(store, run);
}

/**
 * The newest runs that match a text. The store searches whole tickets and ids. Among the newest runs, a part of a
 * word also matches, and so do the team, scope, thread and status. A store without `search` has only that second way.
 */
export async function findRuns(store: Store, text: string): Promise<ShownRun[]> {
  const { journal } = store;
  const limit = LISTED_RUNS;
  const newest: ShownRun[] = await (journal.search?.({ limit }) ?? journal.list({ limit }));
  if (!text) return newest;

  const words = text.toLowerCase().split(/\s+/);
  const found = newest.filter((run) => {
    const facts = [run.title, run.team, run.scope, run.thread, statusOfRun(run)].join(' ').toLowerCase();
    return run.runId.includes(text) || words.every((word) => facts.includes(word));
  });
  if (journal.search) {
    found.push(...(await listRuns(store, { text, limit })).runs);
    found.push(...(await searchRuns(store, { runId: text, limit }, 'The viewer')));
  }
  return [...new Map(found.map((run) => [nameOfRun(run), run])).values()]
    .sort((a, b) => b.createdAt - a.createdAt)
    .slice(0, limit);
}

/** The newest turns of a conversation, oldest first. */
export async function findTurns(
  store: Store,
  thread: Pick<ListRunsOptions, 'scope' | 'team' | 'thread'>,
): Promise<ShownRun[]> {
  return (await listRuns(store, { ...thread, limit: SHOWN_TURNS })).runs.reverse();
}
