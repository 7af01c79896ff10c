import { statSync } from 'node:fs';
import { type Team, teamFrom } from '../runtime/create-team.js';
import { type Store, WRAP_STORE } from '../runtime/store/store.js';
import { DEFINITION, definitionOf } from '../runtime/team-definition.js';
import { toReason } from '../values/error.js';
import { usageError } from './command.js';
import { importScript } from './import-script.js';

const MAX_FRAMES = 3;

type Exports = Record<string, { default?: unknown } | undefined>;

const isTeam = (value: unknown): value is Team => DEFINITION in Object(value);

export const isScript = (path: string) => /\.[cm]?[jt]sx?$/.test(path);

/**
 * Loads the default export of a `.ts` or `.js` file as a team. Any failure becomes a usage error that names the
 * cause.
 */
export async function loadTeam(file: string): Promise<Team> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw usageError(`There is no team file at ${file}. "signalbox init" copies a starter.`);
  if (!stats.isFile() || !isScript(file))
    throw usageError(`${file} is no team file: name a .ts or .js file.`);

  const loaded = await importScript<Exports>(file).catch((error: unknown) => {
    throw usageError(`${file} could not be loaded: ${explain(error)}`, error);
  });
  // An ES module compiled to CommonJS has its default export at `default.default`. Plain CommonJS has no default
  // export.
  const candidates: unknown[] = [loaded.default, loaded.default?.default, loaded];
  const team = candidates.find(isTeam);
  if (team) return team;
  const named = Object.keys(loaded).find((name) => isTeam(loaded[name]));
  throw usageError(
    `The default export of ${file} must be a team. Add: export default ${named ?? 'createTeam({ ... })'}`,
  );
}

/** The same team, keeping its runs in the command's store. If its own store has embeddings, so does this one. */
export function useStore(team: Team, store: Store): Team {
  const definition = definitionOf(team);
  const own: Store & { [WRAP_STORE]?(store: Store): Store } = definition.store;
  return teamFrom({ ...definition, store: own[WRAP_STORE]?.(store) ?? store });
}

/** Describes an error with its message, its stack frames in the user's own code, and its causes. */
function explain(error: unknown, causesLeft = 3): string {
  const { message } = toReason(error, 'failed');
  if (!(error instanceof Error)) return message;
  const own = new URL('..', import.meta.url).pathname;
  const frames = (error.stack ?? '')
    .split('\n')
    .filter((line) => /^\s+at .*:\d+/.test(line) && !/node_modules|node:/.test(line) && !line.includes(own));
  const cause = error.cause && causesLeft > 0 ? [`Caused by: ${explain(error.cause, causesLeft - 1)}`] : [];
  return [message, ...frames.slice(0, MAX_FRAMES), ...cause].join('\n');
}
