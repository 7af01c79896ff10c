import { statusOfRun } from '../../../inspector/status-of-run.js';
import type { RunHandle } from '../../runtime/handles/run-handle.js';
import { findRun, readListedRun } from '../find-run.js';
import { withStore } from '../open-store.js';
import { print, printJson, reserveStdout } from '../print.js';
import { line } from '../view/style.js';
import { conductRun } from './conduct-run.js';
import { reopenRun } from './reopen-run.js';
import { commandFor, exitCodeOf } from './report-outcome.js';
import type { StoredRunFlags } from './run-flags.js';

interface Sending {
  /** The run's id, or its start. */
  id: string;
  flags: StoredRunFlags;
  /** The command line up to the team file, for an error that asks for one. */
  call(runId: string): string;
  /** What is sent, as in "the correction". */
  what: string;
  send(handle: RunHandle): Promise<void>;
}

/** Sends an answer or a correction, and returns the exit code. If nobody holds the run, it goes on here. */
export function sendToRun({ id, flags, call, what, send }: Sending): Promise<number> {
  if (flags.json) reserveStdout();
  return withStore(flags.store, {}, async (opened) => {
    const run = await findRun(opened, id, flags.scope);
    const outcome = await conductRun({
      ...(await reopenRun(opened, run, flags, call(run.runId))),
      begin: (runner, options) => runner.send(run.runId, options, send),
    });
    if (outcome) return exitCodeOf(outcome);

    const now = await readListedRun(opened.store, run);
    if (flags.json) printJson(now);
    else {
      print(`Run ${line(run.runId)} has taken ${what}. Its status is ${statusOfRun(now)}.`);
      print(`To follow it: ${commandFor('trace', run.runId, flags, ['--follow'])}`);
    }
    return 0;
  });
}
