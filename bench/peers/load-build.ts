import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as Signalbox from '#signalbox';
import type * as Sqlite from '#signalbox/adapters/sqlite/index';

const THIS_REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Loads the built package from its own folder, or from a project in which it is installed. */
export async function loadBuild(folder = THIS_REPOSITORY): Promise<typeof Signalbox & typeof Sqlite> {
  const require = createRequire(resolve(folder, 'package.json'));
  const { exports } = require('xstate-signalbox/package.json');
  const manifest = pathToFileURL(require.resolve('xstate-signalbox/package.json'));
  // Asked for the entries by name, tsx would give this repository's sources in place of either build.
  const load = (entry: string) => import(new URL(exports[entry], manifest).href);
  return { ...(await load('.')), ...(await load('./sqlite')) };
}
