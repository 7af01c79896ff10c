import * as z from 'zod/mini';
import type { RunEvent } from '../src/machines/run-event.js';
import type { AnyTeam } from '../src/runtime/create-team.js';
import type { Store } from '../src/runtime/store/store.js';
import { definitionOf } from '../src/runtime/team-definition.js';
import { requireShape } from '../src/values/check-shape.js';
import { json, plainText, portSchema, serveLoopback } from './serve-loopback.js';
import { keepProgress } from './viewer/keep-progress.js';
import { toFragment } from './viewer/protocol.js';
import { readRoutes } from './viewer/read-routes.js';
import { servePage } from './viewer/serve-page.js';
import { trackFollowers } from './viewer/track-followers.js';
import { describeTeam, writeRoutes } from './viewer/workbench.js';

/** The options of `startViewer`. */
export interface ViewerOptions {
  /** The store to show, including runs of other processes. Without `team`, the viewer never writes to it. */
  store: Store;
  /**
   * Makes the viewer a workbench, in which a person can start, answer, steer, cancel, resume and fork this team's runs.
   * They are kept in `store`, and they work in this process with the team's default `context`.
   */
  team?: AnyTeam;
  /** The port on 127.0.0.1. Default: a free port. */
  port?: number;
}

/** A running viewer. It keeps the process alive until it is closed. */
export interface Viewer {
  /** The list of runs. The address holds a token: whoever has it can read every run of the store, and use the `team`. */
  url: string;
  /** The address of one run, which need not have started yet. */
  urlFor(run: { runId: string; scope?: string }): string;
  /** Pass it as a run's `onEvent` to see progress text, which no store keeps. */
  onEvent(event: RunEvent<unknown>): void;
  /**
   * Stops the server, once a page that follows a run has read it again, so that the page has the outcome.
   * The store stays open, and the runs that the workbench started go on.
   */
  close(): Promise<void>;
}

const optionsSchema = z.strictObject({
  store: z.custom<Store>(
    (store) => typeof (store as Store | undefined)?.journal?.readEvents === 'function',
    'must be a store, such as team.store',
  ),
  team: z.optional(z.unknown()),
  port: portSchema,
});

/**
 * Serves the local viewer for a store's runs. Rejects with `invalid-options`, `invalid-team` or `port-unavailable`.
 *
 * @example
 * const viewer = await startViewer({ store: team.store });
 * const { runId } = await team.run('Can 4.2 ship today?', { onEvent: viewer.onEvent });
 * console.log(viewer.urlFor({ runId }));
 */
export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const { store, port, team: given } = requireShape(optionsSchema, options, 'startViewer', 'invalid-options');
  const team = given === undefined ? undefined : { ...definitionOf(given), store };
  const progress = keepProgress();
  const followers = trackFollowers();
  let isClosing = false;

  const reads = readRoutes(store, { progressOf: progress.of, notePoll: followers.notePoll });
  reads['/api/team'] = () => team && describeTeam(team);
  const writes = team && writeRoutes(team, progress.hear);

  const server = await serveLoopback({
    port,
    async reply(address) {
      const route = reads[address.pathname];
      return route ? json((await route(address.searchParams)) ?? null) : servePage(address);
    },
    write:
      writes &&
      (async ({ pathname }, body) => {
        const route = writes[pathname];
        if (!route) return plainText(404, 'There is nothing to write at this address.');
        return isClosing ? plainText(503, 'The viewer is stopping.') : json((await route(body)) ?? null);
      }),
  });

  return {
    url: server.url,
    urlFor: (run) => server.url + toFragment(run),
    onEvent: progress.hear,
    async close() {
      isClosing = true;
      await followers.awaitLastPoll();
      await server.close();
    },
  };
}
