import { defineCommand, usageError } from '../command.js';
import { withTeamFile } from '../running/reopen-run.js';
import { storedRunFlags } from '../running/run-flags.js';
import { sendToRun } from '../running/send-to-run.js';

export const steer = defineCommand({
  usage: 'steer RUN TEXT [TEAM_FILE]',
  description: `Corrects a run's task: running work stops, and the coordinator digests again.
If another process holds the run, it gets the correction. If none does, the run goes on here, as with "resume".`,
  maxArgs: 3,
  flags: storedRunFlags,
  async run({ args: [id, text, teamFile], flags }) {
    if (!id || !text?.trim()) throw usageError('Name a run and a correction: signalbox steer RUN "TEXT"');
    return sendToRun({
      id,
      flags: withTeamFile(flags, teamFile),
      call: (runId) => `steer ${runId} "TEXT"`,
      what: 'the correction',
      send: (handle) => handle.steer(text),
    });
  },
});
