#!/usr/bin/env node
import { inspect } from 'node:util';
import { SignalboxError, toReason } from '../values/error.js';
import { type Command, usageError } from './command.js';
import { findPackage } from './find-package.js';
import { hideApiKey, hidePasswords } from './hide-password.js';
import { flush, print, warn } from './print.js';

/** Each command is imported when it is called, so that it does not load the dependencies of the others. */
const commands = new Map<string, () => Promise<Command>>([
  ['init', async () => (await import('./commands/init.js')).init],
  ['run', async () => (await import('./commands/run.js')).run],
  ['resume', async () => (await import('./commands/resume.js')).resume],
  ['answer', async () => (await import('./commands/answer.js')).answer],
  ['steer', async () => (await import('./commands/steer.js')).steer],
  ['cancel', async () => (await import('./commands/cancel.js')).cancel],
  ['runs', async () => (await import('./commands/runs.js')).runs],
  ['trace', async () => (await import('./commands/trace.js')).trace],
  ['fork', async () => (await import('./commands/fork.js')).fork],
  ['export', async () => (await import('./commands/export.js')).exportCommand],
  ['replay', async () => (await import('./commands/replay.js')).replay],
  ['recall', async () => (await import('./commands/recall.js')).recall],
  ['delete', async () => (await import('./commands/delete.js')).remove],
  ['inspect', async () => (await import('./commands/inspect.js')).inspect],
  ['chart', async () => (await import('./commands/chart.js')).chart],
  ['check', async () => (await import('./commands/check.js')).check],
  ['serve', async () => (await import('./commands/serve.js')).serve],
  ['worker', async () => (await import('./commands/worker.js')).worker],
  ['mcp', async () => (await import('./commands/mcp.js')).mcp],
]);

const HELP = `Usage: signalbox <command> [flags]

Runs a team of specialists under one coordinator, and shows what it did.

  init [STARTER]          Copy a starter team: review, assistant, incident or support
  run TEAM_FILE [TICKET]  Run a team on a ticket
  resume [RUN]            Go on after a crash, or with answers
  answer RUN ID=VALUE     Answer a run's question, whichever process holds it
  steer RUN TEXT          Correct a run's task
  cancel RUN              End a run for good
  runs                    List or search the stored runs
  trace [RUN]             Show a run's phases, digests, signals and usage
  fork RUN                Redo only what failed, or what an edited digest affects
  export [RUN] [FILE]     Write a whole run as JSON
  replay TEAM_FILE FOLDER Run exported runs again, and show what changed
  recall TEXT             Show how similar tickets were briefed
  delete RUN              Remove a run, and what was learned from it
  inspect                 Browse the stored runs in a local viewer
  chart                   Print the statecharts as Mermaid
  check TEAM_FILE         Test a team against its statecharts, or its open runs
  serve TEAM_FILE         Serve a team over HTTP on 127.0.0.1
  worker TEAM_FILE        Serve a team on Temporal
  mcp TEAM_FILE           Offer a team as MCP tools, such as to a coding agent

"signalbox <command> --help" lists a command's flags, and "signalbox --version" gives the version.`;

/** How long a team gets to finish before the process exits, such as for an aborted specialist's clean-up. */
const GRACE_MS = 1000;

/** Errors that the user can fix by changing the command line or the team. They exit with 2. */
const USAGE_ERRORS = new Set([
  'wrong-call',
  'invalid-team',
  'invalid-task',
  'invalid-options',
  'invalid-json',
  'invalid-answer',
  'invalid-recording',
  'digest-refused',
  'limit-exceeded',
  'unknown-question',
  'already-answered',
  'run-ended',
  'run-exists',
  'run-not-found',
  'wrong-team',
  'team-changed',
  'not-a-store',
  'unsupported-format',
  'missing-dependency',
]);

async function dispatch([name, ...argv]: string[]): Promise<number> {
  if (name === undefined) throw usageError(`Name a command.\n\n${HELP}`);
  if (name === 'help' && argv[0]) return dispatch([argv[0], '--help']);
  if (['help', '--help', '-h'].includes(name)) print(HELP);
  else if (['--version', '-v', '-V'].includes(name)) print(findPackage().version);
  else {
    const load = commands.get(name);
    if (!load) throw usageError(`Unknown command "${name}".\n\n${HELP}`);
    return (await load())(argv);
  }
  return 0;
}

function report(error: unknown): number {
  const { code, message } = toReason(error, 'failed');
  const cause =
    error instanceof SignalboxError && !['wrong-call', 'stopped'].includes(code) ? ` (${code})` : '';
  warn(hidePasswords(`signalbox: ${hideApiKey(message, process.argv)}${cause}`, process.argv));
  return USAGE_ERRORS.has(code) ? 2 : 1;
}

let outputLost = false;
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A pipe that its reader closes early, as `head` does, is not a failure. Any other write error is.
  if (error.code === 'EPIPE' || outputLost) return;
  outputLost = true;
  report(error);
});

// Handles what a team throws outside its functions. The run is left as after a crash, and can be resumed.
process.on('uncaughtException', (error) => {
  report(new Error(inspect(error)));
  void flush().then(() => process.exit(process.exitCode ?? 1));
});

const exitCode = await dispatch(process.argv.slice(2)).catch(report);
await flush();
process.exitCode = exitCode || (outputLost ? 1 : 0);
// The exit is explicit, because work that ignored its abort signal or an open client would keep the process alive.
setTimeout(() => process.exit(), GRACE_MS).unref();
