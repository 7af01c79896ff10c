import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Team } from '../../runtime/create-team.js';
import type { Recording } from '../../runtime/export-run.js';
import { readRecording } from '../../runtime/recording.js';
import { type ReplayOptions, replayRun } from '../../testing/replay/replay-run.js';
import { SignalboxError } from '../../values/error.js';
import { defineCommand, usageError } from '../command.js';
import { readJsonFile } from '../input/read-json.js';
import { isScript, loadTeam } from '../load-team.js';
import { printJson, printStyled, reserveStdout } from '../print.js';
import { describeReplay, describeReplays } from '../replaying/describe-replay.js';
import { judgeReplay, type Verdict } from '../replaying/verdict.js';

export const replay = defineCommand({
  usage: 'replay TEAM_FILE RECORDINGS',
  description: `Runs exported runs again with today's team, and prints what changed and what it cost. RECORDINGS is a file,
or a folder of .json files. Steps and tool calls are answered from the recording, and models are called.
Exits with 1 if a run got worse: a worse status or result, a newly unmet criterion, or a new or repeated action.`,
  maxArgs: Infinity,
  flags: {
    real: {
      value: 'NAMES',
      multiple: true,
      help: 'Call only these specialists and functions (default: all), or "none"',
    },
    live: { help: 'Run the actions that a recording lacks' },
    strict: { help: 'Also exit with 1 if a digest or an output differs at all' },
    json: { help: 'Print the results as JSON, and nothing else' },
  },
  async run({ args, flags }) {
    const teamFile = args.find(isScript);
    const places = args.filter((arg) => arg !== teamFile);
    if (!teamFile || places.length === 0)
      throw usageError('Name a team file and recordings: signalbox replay TEAM_FILE FOLDER');
    if (flags.json) reserveStdout();
    const team = await loadTeam(teamFile);
    const files = places.flatMap(listRecordings);
    // Every file is checked before the first model is paid.
    for (const file of files) await loadRecording(file, team);

    const options = { real: readReal(flags.real), live: flags.live };
    const verdicts: Verdict[] = [];
    for (const file of files) {
      const verdict = await replayFile(file, team, options, flags.strict === true);
      verdicts.push(verdict);
      if (!flags.json) printStyled(describeReplay(verdict));
    }
    if (flags.json) printJson(verdicts);
    else printStyled(describeReplays(verdicts));
    return verdicts.some(({ worse }) => worse.length > 0) ? 1 : 0;
  },
});

function listRecordings(place: string): string[] {
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return [place];
  // macOS puts a hidden "._" file beside each file in an archive.
  const names = readdirSync(place, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /(^|[\\/])[^.\\/][^\\/]*\.json$/i.test(name),
  );
  if (names.length === 0)
    throw usageError(`${place} has no .json files. "signalbox export" writes a recording.`);
  return names.sort().map((name) => join(place, name));
}

async function loadRecording(file: string, team: Team): Promise<Recording> {
  const value = await readJsonFile(file);
  const { run } = readRecording(value, file);
  if (run.team !== team.name)
    throw usageError(`${file} is a run of the team "${run.team}", not of "${team.name}".`);
  return value as Recording;
}

function readReal(given: string[] | undefined): ReplayOptions['real'] {
  if (!given || given.join() === 'all') return 'all';
  return given.join() === 'none' ? [] : given.flatMap((list) => list.split(',').map((name) => name.trim()));
}

async function replayFile(
  file: string,
  team: Team,
  options: ReplayOptions,
  strict: boolean,
): Promise<Verdict> {
  const recording = await loadRecording(file, team);
  try {
    return judgeReplay(file, recording, await replayRun(team, recording, options), strict);
  } catch (error) {
    if (!(error instanceof SignalboxError) || error.code !== 'unrecorded-action') throw error;
    return { file, worse: [error.message.replace('A live replay', '--live')], changes: [] };
  }
}
