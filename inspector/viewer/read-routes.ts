import { coordinatorMachine } from '../../src/machines/coordinator.js';
import { specialistMachine } from '../../src/machines/specialist.js';
import type { RunKey } from '../../src/recall/knowledge.js';
import type { Entry } from '../../src/runtime/core/entry.js';
import { exportRun } from '../../src/runtime/export-run.js';
import { findRun, migrateEntries } from '../../src/runtime/store/read-journal.js';
import type { Store } from '../../src/runtime/store/store.js';
import { addUsage, NO_USAGE } from '../../src/values/usage.js';
import { readChart } from '../chart/read-chart.js';
import { findRuns, findShownRun, findTurns } from './find-runs.js';
import type { Progress, RunUpdate } from './protocol.js';
import { replayWork } from './replay-work.js';

export type ReadRoute = (query: URLSearchParams) => unknown;

const runOf = (query: URLSearchParams): RunKey => ({
  runId: query.get('run') ?? '',
  scope: query.get('scope') ?? '',
});

const numberOf = (query: URLSearchParams, name: string) => Number.parseInt(query.get(name) ?? '', 10) || 0;

/** What the page can ask about a store, by path. Each route gives JSON. */
export function readRoutes(
  store: Store,
  live: { progressOf(runId: string): Progress[]; notePoll(isOpen: boolean): void },
): Record<string, ReadRoute> {
  async function readEntries(run: RunKey): Promise<Entry[]> {
    await findRun(store, run);
    return migrateEntries(await store.journal.readEntries(run), run);
  }

  return {
    '/api/runs': (query) => findRuns(store, query.get('text')?.trim() ?? ''),

    '/api/thread': (query) =>
      findTurns(store, {
        scope: query.get('scope') ?? '',
        team: query.get('team') ?? '',
        thread: query.get('thread') ?? '',
      }),

    async '/api/run'(query): Promise<RunUpdate> {
      const run = runOf(query);
      // The summary is read before the events. If it says that the run has ended, the events are then complete.
      const summary = await findShownRun(store, run);
      const events = await store.journal.readEvents(run, numberOf(query, 'after'));
      live.notePoll(summary.status === 'running' || summary.status === 'waiting');
      return { summary, events, progress: summary.status === 'running' ? live.progressOf(run.runId) : [] };
    },

    // No event tells what unfinished work has spent.
    '/api/usage': async (query) =>
      (await readEntries(runOf(query))).reduce(
        (sum, entry) => (entry.type === 'spend' ? addUsage(sum, entry.usage) : sum),
        NO_USAGE,
      ),

    '/api/work': async (query) =>
      replayWork(await readEntries(runOf(query)), {
        path: query.getAll('path'),
        nth: numberOf(query, 'nth'),
      }),

    '/api/export': (query) => exportRun(store, runOf(query).runId, { scope: runOf(query).scope }),

    '/api/chart': (query) =>
      readChart(query.get('of') === 'specialist' ? specialistMachine : coordinatorMachine),
  };
}
