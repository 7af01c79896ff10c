import * as z from 'zod/mini';
import { coordinatorMachine } from '../src/machines/coordinator.js';
import type { RunEvent } from '../src/machines/run-event.js';
import { findRun } from '../src/runtime/store/read-journal.js';
import type { Store } from '../src/runtime/store/store.js';
import { requireShape } from '../src/values/check-shape.js';
import { readChart } from './chart/read-chart.js';
import { portSchema, type Reply, serveLoopback } from './serve-loopback.js';
import { keepProgress } from './viewer/keep-progress.js';
import { LISTED_RUNS, type RunUpdate, toFragment } from './viewer/protocol.js';
import { servePage } from './viewer/serve-page.js';

/** The options of `startViewer`. */
export interface ViewerOptions {
  /** The store to show, including runs of other processes. The viewer never writes to it. */
  store: Store;
  /** The port on 127.0.0.1. Default: a free port. */
  port?: number;
}

/** A running viewer. It keeps the process alive until it is closed. */
export interface Viewer {
  /** The list of runs. The address holds a token: whoever has it can read every run of the store. */
  url: string;
  /** The address of one run, which need not have started yet. */
  urlFor(run: { runId: string; scope?: string }): string;
  /** Pass it as a run's `onEvent` to see progress text, which no store keeps. */
  onEvent(event: RunEvent<unknown>): void;
  /** Stops the server, and leaves the store open. */
  close(): Promise<void>;
}

const optionsSchema = z.strictObject({
  store: z.custom<Store>(
    (store) => typeof (store as Store | undefined)?.journal?.readEvents === 'function',
    'must be a store, such as team.store',
  ),
  port: portSchema,
});

const json = (value: unknown): Reply => ({ type: 'application/json', body: JSON.stringify(value) });

/**
 * Serves the local viewer for a store's runs. Rejects with `invalid-options` or `port-unavailable`.
 *
 * @example
 * const viewer = await startViewer({ store: team.store });
 * const { runId } = await team.run('Can 4.2 ship today?', { onEvent: viewer.onEvent });
 * console.log(viewer.urlFor({ runId }));
 */
export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const { store, port } = requireShape(optionsSchema, options, 'startViewer', 'invalid-options');
  const progress = keepProgress();

  /** Only `search` tells which runs are stalled, and a store need not have it. */
  const listNewest = () =>
    store.journal.search?.({ limit: LISTED_RUNS }) ?? store.journal.list({ limit: LISTED_RUNS });

  async function readUpdate(query: URLSearchParams): Promise<RunUpdate> {
    const run = { runId: query.get('run') ?? '', scope: query.get('scope') ?? '' };
    // The summary is read before the events. If it says that the run has ended, the events are then complete.
    const [listed] = (await store.journal.search?.({ ...run, limit: 1 })) ?? [];
    const summary = listed ?? (await findRun(store, run));
    const events = await store.journal.readEvents(run, Number.parseInt(query.get('after') ?? '', 10) || 0);
    return { summary, events, progress: summary.status === 'running' ? progress.of(run.runId) : [] };
  }

  const { url, close } = await serveLoopback({
    port,
    async reply(address) {
      switch (address.pathname) {
        case '/api/runs':
          return json(await listNewest());
        case '/api/run':
          return json(await readUpdate(address.searchParams));
        case '/api/chart':
          return json(readChart(coordinatorMachine));
        default:
          return servePage(address);
      }
    },
  });
  return { url, urlFor: (run) => url + toFragment(run), onEvent: progress.hear, close };
}
