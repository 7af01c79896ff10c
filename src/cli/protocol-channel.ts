import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { untilInterrupted } from './until-interrupted.js';

const CHILD_MARK = 'SIGNALBOX_PROTOCOL_CHILD';
const CHANNEL_FD = 3;

/**
 * Runs this command again in a child process, and relays standard input and output to it over a separate channel.
 * Resolves with the child's exit code.
 *
 * The child's own standard output is standard error. Replacing `process.stdout.write` would not be enough, because
 * loggers such as pino, and programs that a team starts, write to the file descriptor directly.
 */
export async function relayToChild(): Promise<number> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: ['ignore', process.stderr, process.stderr, 'pipe'],
    env: { ...process.env, [CHILD_MARK]: '1' },
  });
  const channel = child.stdio[CHANNEL_FD] as Duplex;
  // The child's exit code tells why its channel broke.
  channel.on('error', () => {});
  process.stdin.pipe(channel).pipe(process.stdout);
  // The child stops when the channel closes, so it also stops if this process is killed.
  const stop = () => channel.destroy();
  process.stdout.on('error', stop);
  void untilInterrupted().then(stop);
  const [exitCode] = await once(child, 'close');
  process.stdin.destroy();
  return exitCode ?? 1;
}

/** The channel to the client, if this process is the child of `relayToChild`. */
export function openChannel(): Duplex | undefined {
  if (!process.env[CHILD_MARK]) return undefined;
  // Programs that the team starts must not inherit the mark.
  delete process.env[CHILD_MARK];
  return new Socket({ fd: CHANNEL_FD, allowHalfOpen: true }).on('error', () => {});
}
