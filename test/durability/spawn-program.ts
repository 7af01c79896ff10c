import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { afterAll, onTestFinished } from 'vitest';

/**
 * Bundles a program of this folder once, so that starting it fifty times is cheap, and returns what starts it.
 * It gets `input` as JSON, and prints lines. `shell` wraps the command, which it finds in "$@".
 */
export function bundleProgram(name: string) {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-program-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const outfile = join(folder, 'program.mjs');
  symlinkSync(
    fileURLToPath(new URL('../../node_modules', import.meta.url)),
    join(folder, 'node_modules'),
    'junction',
  );
  buildSync({
    entryPoints: [fileURLToPath(new URL(name, import.meta.url))],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    external: ['libsql', 'pg'],
  });
  return (input: object, { shell = 'exec "$@"', flags = [] as string[] } = {}) =>
    start(['-c', shell, 'sh', process.execPath, ...flags, outfile, JSON.stringify(input)]);
}

function start(args: string[]) {
  const child = spawn('sh', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines: string[] = [];
  const output = createInterface(child.stdout).on('line', (line) => lines.push(line));
  const ended = once(child, 'close');
  output.setMaxListeners(0);
  // A line may be sent to a program that has just ended.
  child.stdin.on('error', () => {});
  return {
    lines,
    /** Resolves with the exit code and the signal, once all output is read. */
    ended,
    /** Lets a program that waits for its standard input go on. */
    go: () => void child.stdin.end(),
    send: (line: string) => void child.stdin.write(`${line}\n`),
    /** Resolves with the next line that matches, or with nothing if the program ends first. */
    nextLine: (matches: (line: string) => boolean) =>
      new Promise<string | undefined>((resolve) => {
        output.on('line', function hear(line) {
          if (!matches(line)) return;
          output.off('line', hear);
          resolve(line);
        });
        ended.then(() => resolve(undefined));
      }),
    async until(isReached: (printed: string[]) => boolean) {
      const closed = ended.then(() => true);
      while (!isReached(lines)) {
        if ((await Promise.race([once(output, 'line'), closed])) === true) {
          throw new Error(`The program ended early, after:\n${lines.join('\n')}`);
        }
      }
    },
    kill(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      return ended;
    },
  };
}
