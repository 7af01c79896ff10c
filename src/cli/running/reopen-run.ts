import type { RunSummary } from '../../runtime/store/store.js';
import { usageError } from '../command.js';
import { isScript, loadTeam } from '../load-team.js';
import type { OpenStore } from '../open-store.js';
import type { RunSetup } from './conduct-run.js';
import { readTemporal, type StoredRunFlags } from './run-flags.js';
import { readOrigin } from './run-origin.js';

/** Finds what a stored run needs to go on. `call` is the command line to suggest if its team file is not known. */
export async function reopenRun(
  opened: OpenStore,
  run: RunSummary,
  flags: StoredRunFlags,
  call: string,
): Promise<Omit<RunSetup, 'begin'>> {
  const known = readOrigin(opened, run);
  const teamFile = flags.team ?? known?.teamFile;
  if (!teamFile) throw usageError(`Name the file of the team "${run.team}": signalbox ${call} TEAM_FILE`);
  return {
    origin: { teamFile, temporal: readTemporal(flags, known?.temporal) },
    team: await loadTeam(teamFile),
    opened,
    scope: run.scope,
    flags,
    past: await opened.store.journal.readEvents(run),
  };
}

/** Takes a command's last argument as its `--team`. A word that is no team file is likely text without its quotes. */
export function withTeamFile(flags: StoredRunFlags, argument: string | undefined): StoredRunFlags {
  if (argument === undefined) return flags;
  if (flags.team === undefined && isScript(argument)) return { ...flags, team: argument };
  throw usageError(
    `Unexpected argument "${argument}". Put text with spaces in quotes, and name at most one .ts or .js team file.`,
  );
}
