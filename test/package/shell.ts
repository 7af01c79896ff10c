import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

// As in a user's shell: nothing of the npm script that started the tests, and none of this checkout's programs.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(?!config_(registry|cache|userconfig|globalconfig))|INIT_CWD|VITEST|NODE_ENV)/.test(name),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.startsWith(root))
  .join(':');
env.NO_COLOR = '1';

export async function run(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).catch(
    (error) => {
      throw new Error(`${program} ${args.join(' ')} failed:\n${error.stdout}\n${error.stderr}`);
    },
  );
  return stdout;
}
export const tool = (name) => join(root, 'node_modules/.bin', name);

/** Starts a program until the test ends, and gives what it has printed once that matches `ready`. */
export async function start(cwd, ready: RegExp, program, ...args) {
  const child = spawn(program, args, { cwd, env });
  onTestFinished(async () => {
    if (child.kill()) await once(child, 'exit');
  });
  let printed = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      printed += text;
    });
  await expect.poll(() => printed, { timeout: 120_000 }).toMatch(ready);
  return printed;
}

/** Gives a project this checkout's copies of packages, which is much quicker than installing them. */
export function linkPackages(project: string, names: string[]) {
  for (const name of names) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(join(root, 'node_modules', name), link);
  }
}
