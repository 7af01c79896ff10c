import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { onTestFinished, vi } from 'vitest';

// A test starts up to a dozen processes, one after another.
vi.setConfig({ testTimeout: 240_000 });

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

/** Makes the command take its pipes for a terminal. */
const AS_TERMINAL = 'data:text/javascript,process.stdin.isTTY=process.stdout.isTTY=true';

/** The source of a team file. `members` and `options` are code, as `teamOf` takes them. */
export const teamFile = (members, options = '{}') => `
import { appendFileSync, existsSync } from 'node:fs';
import * as z from 'zod';
import { brief, lazy, teamOf } from ${JSON.stringify(pathToFileURL(inRepo('test/teams.ts')).href)};
const forever = () => new Promise(() => setInterval(() => {}, 1000));
export default teamOf(${members}, ${options});
`;

/** A scratch folder with these files, in which the command is run as a process. */
export function project(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'signalbox-cli-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const path = (name) => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  /** What starts the command, in the form that an MCP client takes. */
  function launch(args, { terminal = false, variables = {} } = {}) {
    const preloads = [tsx, ...(terminal ? [AS_TERMINAL] : [])].flatMap((url) => ['--import', url]);
    const env = { ...process.env, TSX_TSCONFIG_PATH: inRepo('tsconfig.json'), TERM: 'xterm', NO_COLOR: '1' };
    return {
      command: process.execPath,
      args: [...preloads, inRepo('src/cli/main.ts'), ...args],
      cwd: root,
      env: { ...env, ...variables },
    };
  }

  function start(given, options) {
    const { command, args, cwd, env } = launch(given, options);
    const child = spawn(command, args, { cwd, env });
    onTestFinished(() => void child.kill('SIGKILL'));
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => {
        seen[name] += text;
      });
    child.stdin.on('error', () => {});
    const shows = (text, stream) => {
      if (!seen[stream].includes(text)) throw new Error(`No "${text}" in:\n${seen.stdout}${seen.stderr}`);
    };
    return {
      child,
      seen,
      until: (text, stream = 'stdout') => vi.waitFor(() => shows(text, stream), { timeout: 120_000 }),
      ended: new Promise((resolve) => child.on('close', (code) => resolve({ code, ...seen }))),
    };
  }

  function pipe(input, ...args) {
    const { child, ended } = start(args);
    child.stdin.end(input);
    return ended;
  }

  return {
    path,
    write,
    launch,
    start,
    pipe,
    has: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), 'utf8'),
    signalbox: (...args) => pipe('', ...args),
    json: async (...args) => JSON.parse((await pipe('', ...args, '--json')).stdout),
  };
}
