import { defineCommand, usageError } from '../command.js';
import { readAnswer } from '../input/read-answer.js';
import { withTeamFile } from '../running/reopen-run.js';
import { storedRunFlags } from '../running/run-flags.js';
import { sendToRun } from '../running/send-to-run.js';

export const answer = defineCommand({
  usage: 'answer RUN ID=VALUE [TEAM_FILE]',
  description: `Answers a question, also while other specialists work. VALUE is JSON, or else text.
If another process holds the run, it gets the answer. If none does, the run goes on here, as with "resume".`,
  maxArgs: 3,
  flags: storedRunFlags,
  async run({ args: [id, pair, teamFile], flags }) {
    if (!id || pair === undefined)
      throw usageError('Name a run and an answer: signalbox answer RUN ID=VALUE');
    const cut = pair.indexOf('=');
    if (cut < 1) throw usageError(`An answer is written ID=VALUE, as in q1=true, not "${pair}".`);
    const question = pair.slice(0, cut);
    return sendToRun({
      id,
      flags: withTeamFile(flags, teamFile),
      call: (runId) => `answer ${runId} ID=VALUE`,
      what: `the answer to ${question}`,
      send: (handle) => handle.answer(question, readAnswer(pair.slice(cut + 1))),
    });
  },
});
