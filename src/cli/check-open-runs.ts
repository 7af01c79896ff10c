import { statusOfRun } from '../../inspector/status-of-run.js';
import { fitToTeam } from '../runtime/check-team.js';
import { nameOfRun } from '../runtime/store/held-runs.js';
import { eachRun } from '../runtime/store/list-runs.js';
import { readJournal } from '../runtime/store/read-journal.js';
import type { ListedRun, Store } from '../runtime/store/store.js';
import type { TeamDefinition } from '../runtime/team-definition.js';
import { toReason } from '../values/error.js';
import type { OpenStore } from './open-store.js';
import { print } from './print.js';
import { count, dotted, line } from './view/style.js';

/** Prints the open runs that this code could not finish, and returns the exit code. It only reads the store. */
export async function checkOpenRuns(team: TeamDefinition, { store, name }: OpenStore): Promise<number> {
  const open = await listOpenRuns(store);
  const own = open.filter((run) => run.team === team.config.name);
  let stuck = 0;
  for (const run of own) {
    try {
      await fitToTeam(team, await readJournal(store, run));
    } catch (error) {
      const { code, message } = toReason(error, 'failed');
      if (code === 'store-failed') throw error;
      stuck++;
      print(line(dotted(`run ${run.runId}`, run.scope && `scope ${run.scope}`, statusOfRun(run))));
      print(`  ${line(`${message} (${code})`)}`);
    }
  }

  const all = `${count(own.length, 'open run')} of "${line(team.config.name)}" in ${name}`;
  print(
    stuck > 0 ? `This code cannot finish ${stuck} of ${all}.` : `This code can finish all open runs: ${all}.`,
  );
  // If the team itself has a new name, its old runs are among these.
  const others = new Set(open.map((run) => run.team).filter((other) => other !== team.config.name));
  if (others.size > 0) print(line(`Not checked: the open runs of other teams (${[...others].join(', ')}).`));
  return stuck > 0 ? 1 : 0;
}

/** The running ones are read twice, so that a run is not missed if its status changes between two queries. */
async function listOpenRuns(store: Store): Promise<ListedRun[]> {
  const found = new Map<string, ListedRun>();
  for (const status of ['running', 'waiting', 'running'] as const)
    for await (const run of eachRun(store, { status }, 'check --open-runs')) found.set(nameOfRun(run), run);
  return [...found.values()];
}
