import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { defineCommand, usageError } from '../command.js';
import { findManifest, findPackage, packageOf } from '../find-package.js';
import { print } from '../print.js';
import { shellWord } from '../view/style.js';

/** The first command to try for each starter, built from the paths of its team file and its sample. */
const starters = new Map<string, (team: string, sample: string) => string>([
  ['review', reviewCommand],
  [
    'assistant',
    (team, sample) => `npx signalbox run ${team} "When does Falcon launch?" --attach notes=${sample}`,
  ],
  ['incident', (team, sample) => `npx signalbox run ${team} "Checkout is down" --attach logs=${sample}`],
  ['support', (team) => `npx signalbox run ${team} "Where are my orders?"`],
]);

/** What the support starter's pages need. Signalbox does not install these, because they are large. */
const PAGE_LIBRARIES = ['@ai-sdk/react', '@xstate/react', 'ai', 'esbuild', 'react', 'react-dom', 'tsx'];

export const init = defineCommand({
  usage: 'init [STARTER] [FOLDER]',
  description: `Copies a starter team into FOLDER (default: its name). It never overwrites a file.

  review     Reviews a diff (the default)
  assistant  Answers a question from a folder of Markdown notes
  incident   Finds where a fault began, from the logs of many services
  support    Serves a shop's support chat, with refunds that a manager approves`,
  maxArgs: 2,
  flags: {},
  async run({ args: [name = 'review', folder = name] }) {
    const firstCommand = starters.get(name);
    if (!firstCommand)
      throw usageError(`There is no starter "${name}". Choose one of ${[...starters.keys()].join(', ')}.`);
    if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0))
      throw usageError(
        `${folder} exists already, and was left as it is. Name a new folder: signalbox init ${name} FOLDER`,
      );

    const source = join(findPackage().root, 'examples', name);
    const filter = (path: string) => !/^(\.|node_modules$)/.test(basename(path));
    cpSync(source, folder, { recursive: true, force: false, filter });
    // The compiler and `npx tsx main.ts` must also read the starters as ES modules.
    if (findManifest(dirname(resolve(folder)))?.type !== 'module')
      writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }\n', { flag: 'wx' });

    const teamFile = join(folder, 'team.ts');
    const install = (libraries: string[]) => `npm install ${libraries.map(shellWord).join(' ')}`;
    const libraries = listLibraries(source);
    const nextStep =
      name === 'support'
        ? `To serve its chat page, install its libraries and start it:

  ${install([...libraries, ...withVersions(PAGE_LIBRARIES, findPackage().devDependencies)])}
  npx tsx ${shellWord(join(folder, 'main.ts'))}`
        : `Its libraries come with Signalbox. Once you build on it, make them your own dependencies:

  ${install(libraries)}`;
    print(`Copied the ${name} team to ${folder}. Start reading at ${teamFile}, and run it:

  ${firstCommand(shellWord(teamFile), shellWord(join(folder, 'sample')))}

${nextStep}`);
    return 0;
  },
});

/** The command reviews the last commit. If the project has no commit, it reviews the starter's team file. */
function reviewCommand(team: string): string {
  const committed = spawnSync('git', ['rev-parse', '--verify', 'HEAD']).status === 0;
  const diff = committed ? 'git show HEAD' : `git diff --no-index /dev/null ${team}`;
  return `${diff} | npx signalbox run ${team} "Review this change" --attach diff=-`;
}

/** Lists the libraries that a starter imports, at the versions that it was tested with. Optional peers are left out. */
function listLibraries(folder: string): string[] {
  const { dependencies, optionalDependencies } = findPackage();
  const imported = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => [...readFileSync(join(folder, file), 'utf8').matchAll(/ from '([^.'][^']*)'/g)])
    .map(([, specifier = '']) => packageOf(specifier));
  return withVersions(imported, { ...dependencies, ...optionalDependencies });
}

function withVersions(libraries: string[], ranges: Record<string, string> = {}): string[] {
  return Object.entries(ranges)
    .filter(([library]) => libraries.includes(library))
    .map(([library, range]) => `${library}@${range.replace(/^\^([1-9]\d*)\..*/, '$1')}`);
}
