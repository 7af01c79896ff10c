import { readTrace } from '../../runtime/read-trace.js';
import { defineCommand, usageError } from '../command.js';
import { findWholeId, isOpen } from '../find-run.js';
import { withStore } from '../open-store.js';
import { reserveStdout, warn } from '../print.js';
import { conductRun } from '../running/conduct-run.js';
import { reopenRun, withTeamFile } from '../running/reopen-run.js';
import { reportOutcome } from '../running/report-outcome.js';
import { storedRunFlags } from '../running/run-flags.js';

export const cancel = defineCommand({
  usage: 'cancel RUN [TEAM_FILE]',
  description: `Ends a running, stalled or waiting run for good, in whichever process holds it, and prints its outcome.
RUN is a whole id.`,
  maxArgs: 2,
  flags: storedRunFlags,
  async run({ args: [id, teamFile], flags: given }) {
    if (!id) throw usageError('Name a run: signalbox cancel RUN');
    const flags = withTeamFile(given, teamFile);
    if (flags.json) reserveStdout();

    return withStore(flags.store, {}, async (opened) => {
      const run = await findWholeId(opened, id, flags.scope, 'cancel');
      if (!isOpen(run)) warn('The run had already ended.');
      else {
        const reported = await conductRun({
          ...(await reopenRun(opened, run, flags, `cancel ${id}`)),
          begin: (runner, options) => runner.send(id, options, (handle) => handle.cancel()),
        });
        if (reported) return 0;
      }
      const { outcome } = await readTrace(opened.store, id, { scope: run.scope });
      if (outcome) reportOutcome(outcome, flags);
      return 0;
    });
  },
});
