import { definitionOf } from '../../runtime/team-definition.js';
import { checkPaths } from '../../testing/paths/check-paths.js';
import { REAL_FUNCTIONS, type RealFunction } from '../../testing/script/scripted-team.js';
import { checkOpenRuns } from '../check-open-runs.js';
import { checkOffline, checkOnline, functionsOf, hasTask, script } from '../checking/check-functions.js';
import { describeCheck, hasFault } from '../checking/describe-check.js';
import { readSamples } from '../checking/read-samples.js';
import { defineCommand, usageError } from '../command.js';
import { readTask } from '../input/read-task.js';
import { loadTeam } from '../load-team.js';
import { storeFlag, withStore } from '../open-store.js';
import { print } from '../print.js';

export const check = defineCommand({
  usage: 'check TEAM_FILE',
  description: `Runs every coordination path with each of your verify, arbitrate, synthesize and policy (and digest,
given a task) called for real, offline: one that reaches for a model, the network or another program is skipped.
No specialist is called. It fails for a function that throws, a digest that names what does not exist or never
stops planning, and a team that cannot complete. The first line says what was checked and what was not.`,
  maxArgs: 1,
  flags: {
    real: {
      value: 'NAMES',
      help: 'Call just these for real, together and online, as in digest,synthesize; or none',
    },
    task: { value: 'TEXT', help: 'The ticket. Default: a made-up one' },
    attach: { value: 'NAME=PATH', multiple: true, help: 'A file or folder to attach to --task' },
    samples: {
      value: 'FILE',
      help: 'A recording of a run, or JSON with a "task", and "outputs" by specialist',
    },
    'open-runs': { help: 'In place of the paths: list the stored open runs that this code could not finish' },
    store: storeFlag,
  },
  async run({ args: [file], flags }) {
    if (file === undefined) throw usageError('Name a team file: signalbox check TEAM_FILE');
    if (flags['open-runs']) {
      if (flags.real || flags.task || flags.attach || flags.samples)
        throw usageError(
          '--open-runs runs no paths, so it takes no --real, --task or --samples, and no --attach.',
        );
      const team = definitionOf(await loadTeam(file));
      return withStore(flags.store, {}, (opened) => checkOpenRuns(team, opened));
    }
    if (flags.store) throw usageError('--store needs --open-runs.');
    if (flags.attach && !flags.task) throw usageError('--attach needs --task.');
    const named = flags.real === undefined ? undefined : readNames(flags.real);
    const team = definitionOf(await loadTeam(file));
    const samples = {
      ...(flags.samples !== undefined && (await readSamples(flags.samples, team))),
      ...(flags.task && { task: await readTask(flags.task, flags) }),
    };
    const absent = named?.find((name) => !functionsOf(team).includes(name));
    if (absent) throw usageError(`--real names ${absent}, and the team has none.`);
    if (named?.includes('digest') && !hasTask(samples))
      throw usageError('A real digest needs a real task: give --task or --samples.');

    const charts = await checkPaths(script(team, samples, []));
    const passes = await (named ? checkOnline(team, samples, named) : checkOffline(team, samples));
    const found = { team, passes, charts, isChosen: named !== undefined };
    print(describeCheck(found).join('\n'));
    return hasFault(found) ? 1 : 0;
  },
});

function readNames(text: string): RealFunction[] {
  if (text === 'none') return [];
  return text.split(',').map((given) => {
    const name = REAL_FUNCTIONS.find((known) => known === given.trim());
    if (name) return name;
    throw usageError(`--real takes none, or any of ${REAL_FUNCTIONS.join(', ')}; not "${given}".`);
  });
}
