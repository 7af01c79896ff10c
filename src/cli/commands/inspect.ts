import { startViewer } from '../../../inspector/start-viewer.js';
import type { RunEvent } from '../../machines/run-event.js';
import { type Team, teamFrom } from '../../runtime/create-team.js';
import { DRAIN_TIMEOUT_MS } from '../../runtime/handles/supervise.js';
import { HeldRuns } from '../../runtime/store/held-runs.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { findRun } from '../find-run.js';
import { followStore } from '../follow-store.js';
import { isScript, loadTeam } from '../load-team.js';
import { DEFAULT_SCOPE, type OpenStore, openStore, storeFlag } from '../open-store.js';
import { print, warn } from '../print.js';
import { saveOrigin } from '../running/run-origin.js';
import { untilInterrupted } from '../until-interrupted.js';

export const inspect = defineCommand({
  usage: 'inspect [RUN]',
  description:
    'Serves a viewer of the stored runs on 127.0.0.1 until Ctrl-C, and prints its address.\nRUN is the id, or the start of the id, of a run to open.',
  maxArgs: 1,
  flags: {
    team: { value: 'TEAM_FILE', help: "Also start, answer, steer, cancel, resume and fork this team's runs" },
    store: storeFlag,
    scope: { value: 'NAME', help: 'Look for RUN, and start runs, in this scope. The list shows every scope' },
    port: { value: 'N', help: 'The port (default: a free one)' },
  },
  async run({ args: [id], flags }) {
    const port = readNumber('port', flags.port);
    const teamFile = flags.team;
    const loaded = teamFile === undefined ? undefined : { teamFile, team: await loadTeam(teamFile) };
    const opened = followStore(await openStore(flags.store, { create: loaded !== undefined }), flags.store);
    const { store, name } = opened;
    try {
      // A store that cannot be reached should fail here, and not in the browser.
      await store.journal.list({ limit: 1 });
      const run =
        id === undefined ? undefined : await findRun(opened, id, flags.scope).catch(suggestFlag(id));
      const team = loaded && forWorkbench(loaded, opened, flags.scope);
      // Only Signalbox's durable stores have `payloads`, so this team has a durable store of its own.
      if (loaded?.team.store.payloads && !flags.store)
        warn(`Runs are kept in ${name}, not in the team's own store. --store names another.`);
      const viewer = await startViewer({ store, team, port });
      const interrupted = untilInterrupted();
      print(`Viewing ${name} at ${run ? viewer.urlFor(run) : viewer.url}`);
      if (team) print(`Whoever has that address can run the team "${team.name}".`);
      print('Press Ctrl-C to stop.');

      await interrupted;
      if (team) {
        print(`Stopping. Steps in flight have ${DRAIN_TIMEOUT_MS / 1000} seconds to finish.`);
        await HeldRuns.of(store).drain(team.name, DRAIN_TIMEOUT_MS, Promise.resolve());
      }
      await viewer.close();
      return 0;
    } finally {
      await opened.close();
    }
  },
});

const suggestFlag = (id: string) => (error: unknown) => {
  throw isScript(id)
    ? usageError(`There is no run "${id}". To work with a team, put --team before its file.`)
    : error;
};

/** Gives the team the command's scope, and notes its file for each new run, as `signalbox run` does. */
function forWorkbench(
  { team, teamFile }: { team: Team; teamFile: string },
  opened: OpenStore,
  scope: string | undefined,
): Team {
  const definition = definitionOf(team);
  const { defaults } = definition;
  const defaultScope = scope ?? defaults.scope ?? DEFAULT_SCOPE;
  async function noteOrigin({ runId }: RunEvent): Promise<void> {
    // An event does not name its scope.
    const [run] = (await opened.store.journal.search?.({ runId, team: team.name, limit: 1 })) ?? [];
    if (run) saveOrigin(opened, run, { teamFile });
  }
  const onEvent = (event: RunEvent) =>
    Promise.all([defaults.onEvent?.(event), event.type === 'run.started' && noteOrigin(event)]);
  return teamFrom({ ...definition, defaults: { ...defaults, scope: defaultScope, onEvent } });
}
