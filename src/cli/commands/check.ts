import { createReadStream } from 'node:fs';
import { definitionOf, type TeamDefinition } from '../../runtime/team-definition.js';
import { goOffline } from '../../testing/go-offline.js';
import { checkPaths, isRefusal, type PathReport, unreached } from '../../testing/paths/check-paths.js';
import {
  hasFunction,
  REAL_FUNCTIONS,
  type RealFunction,
  readScriptedTeam,
  type ScriptedTeam,
  type ScriptOptions,
  teamsWithin,
} from '../../testing/script/scripted-team.js';
import { toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';
import { checkOpenRuns } from '../check-open-runs.js';
import { defineCommand, usageError } from '../command.js';
import { readText } from '../input/decode-text.js';
import { loadTeam } from '../load-team.js';
import { storeFlag, withStore } from '../open-store.js';
import { print } from '../print.js';

export const check = defineCommand({
  usage: 'check TEAM_FILE',
  description: `Runs every coordination path with scripted functions, and prints the coverage. Then it runs the
paths again for each of your verify, arbitrate, synthesize and policy (and digest, given a task), calling that
one for real, offline: one that reaches for the network or another program is skipped. No specialist is called.`,
  maxArgs: 1,
  flags: {
    real: {
      value: 'NAMES',
      help: 'Call just these for real, together and online, as in digest,synthesize; or none',
    },
    task: { value: 'TEXT', help: 'The ticket. Default: a made-up one' },
    samples: {
      value: 'FILE',
      help: 'JSON with a "task", and "outputs" by specialist, for the real functions',
    },
    'open-runs': { help: 'In place of the paths: list the stored open runs that this code could not finish' },
    store: storeFlag,
  },
  async run({ args: [file], flags }) {
    if (file === undefined) throw usageError('Name a team file: signalbox check TEAM_FILE');
    if (flags['open-runs']) {
      if (flags.real || flags.task || flags.samples)
        throw usageError('--open-runs runs no paths, so it takes no --real, --task or --samples.');
      const team = definitionOf(await loadTeam(file));
      return withStore(flags.store, {}, (opened) => checkOpenRuns(team, opened));
    }
    if (flags.store) throw usageError('--store needs --open-runs.');
    const named = flags.real === undefined ? undefined : readNames(flags.real);
    const samples = { ...(await readSamples(flags.samples)), ...(flags.task && { task: flags.task }) };
    const team = definitionOf(await loadTeam(file));
    const withReal = (real: RealFunction[]) => {
      try {
        return readScriptedTeam(team, { ...samples, real });
      } catch (error) {
        throw usageError(
          toReason(error, '').message.replace('the option `task`', '--task or --samples'),
          error,
        );
      }
    };
    const absent = named?.find((name) => !functionsOf(team).includes(name));
    if (absent) throw usageError(`--real names ${absent}, and the team has none.`);
    const chosen = named && withReal(named);

    const report = await checkPaths(withReal([]));
    printCoverage(team, report);
    const failures = [...report.failures];
    if (chosen && named.length > 0) failures.push(...(await checkOnline(chosen)));
    for (const name of named ? [] : functionsOf(team)) {
      if (name !== 'digest' || samples.task !== undefined)
        failures.push(...(await checkOffline(withReal([name]))));
      else print('Your digest: not called. Give it a task with --task or --samples.');
    }

    const [shortest] = failures.sort((a, b) => a.branches - b.branches || a.length - b.length);
    if (shortest) print(`\nThe shortest failing path:\n${shortest.message}`);
    return shortest || unreached(report).length > 0 ? 1 : 0;
  },
});

/** Each path may cost a call to a model, so a refusal of made-up data ends the check. */
async function checkOnline(scripted: ScriptedTeam): Promise<PathReport['failures']> {
  const report = await checkPaths(scripted, { givesUp: ({ failures }) => failures.some(isRefusal) });
  return printReal(scripted.real, report);
}

/** Nobody asked for this function to be called, so what keeps it from being checked is no fault. */
async function checkOffline(scripted: ScriptedTeam): Promise<PathReport['failures']> {
  const { real } = scripted;
  const offline = goOffline();
  const report = await checkPaths(scripted, { givesUp: offline.wasTried }).finally(offline.end);
  const refusal = report.failures.find(isRefusal);
  const failures = report.failures.filter((failure) => !isRefusal(failure));
  if (offline.wasTried()) {
    print(
      `Your ${real}: not checked, since it reaches outside this process. Allow that with --real ${real}.`,
    );
  } else if (refusal && failures.length === 0) {
    print(`Your ${real}: not checked, since it refuses made-up data. Give it real data with --samples.`);
    print(`  ${refusal.message.split('\n')[0]}`);
  } else return printReal(real, { ...report, failures });
  return [];
}

const functionsOf = (team: TeamDefinition) =>
  REAL_FUNCTIONS.filter((name) => teamsWithin(team).some((one) => hasFunction(one, name)));

function readNames(text: string): RealFunction[] {
  if (text === 'none') return [];
  return text.split(',').map((given) => {
    const name = REAL_FUNCTIONS.find((known) => known === given.trim());
    if (name) return name;
    throw usageError(`--real takes none, or any of ${REAL_FUNCTIONS.join(', ')}; not "${given}".`);
  });
}

async function readSamples(file: string | undefined): Promise<ScriptOptions> {
  if (file === undefined) return {};
  let samples: unknown;
  try {
    samples = JSON.parse((await readText(createReadStream(file), file, 'attachments')) ?? '');
  } catch (error) {
    throw usageError(`--samples could not read ${file} as JSON: ${toReason(error, '').message}`, error);
  }
  if (isRecord(samples)) {
    const { task, outputs = {}, ...others } = samples;
    if (isRecord(outputs) && Object.keys(others).length === 0) return { task, outputs } as ScriptOptions;
  }
  throw usageError(`${file} must hold an object with a "task", "outputs" by specialist, or both.`);
}

function printCoverage({ config }: TeamDefinition, report: PathReport): void {
  print(`${config.name}: ${tally(report)}`);
  for (const kind of ['states', 'transitions'] as const) {
    const [all, reached, alone] = [
      report.all[kind].size,
      report.reached[kind].size,
      report.reachedAlone[kind].size,
    ];
    const lent =
      reached > alone ? `, ${reached - alone} of them with stand-ins for what this team lacks` : '';
    print(`  ${kind.padEnd(11)}  ${reached}/${all} (${Math.floor((100 * reached) / all)}%)${lent}`);
  }
  for (const name of unreached(report)) print(`  not reached: ${name}`);
}

function printReal(names: readonly RealFunction[], report: PathReport): PathReport['failures'] {
  print(`Your ${names.join(', ')}: ${tally(report)}`);
  return report.failures;
}

const tally = ({ paths, failures }: PathReport) =>
  failures.length > 0 ? `${failures.length} of ${paths} paths failed` : `${paths} paths passed`;
