import { readTrace } from '../../runtime/read-trace.js';
import type { RunSummary } from '../../runtime/store/store.js';
import { defineCommand, usageError } from '../command.js';
import { findRun, isOpen, placeOf } from '../find-run.js';
import { readAnswer } from '../input/read-answer.js';
import { budgetFlags, readBudget } from '../input/read-budget.js';
import { readPairs } from '../input/read-pairs.js';
import { isScript } from '../load-team.js';
import { type OpenStore, withStore } from '../open-store.js';
import { reserveStdout, warn } from '../print.js';
import { conductRun } from '../running/conduct-run.js';
import { reopenRun } from '../running/reopen-run.js';
import { exitCodeOf, reportOutcome } from '../running/report-outcome.js';
import { storedRunFlags } from '../running/run-flags.js';

export const resume = defineCommand({
  usage: 'resume [RUN] [TEAM_FILE]',
  description:
    'Goes on with a run after a crash, or with answers. Nothing that had finished runs again.\nRUN is an id or its start, and may be left out when only one run is unfinished.',
  maxArgs: 2,
  flags: {
    answer: { value: 'ID=VALUE', multiple: true, help: 'Answer a question, with JSON or else text' },
    ...budgetFlags,
    ...storedRunFlags,
  },
  async run({ args, flags }) {
    if (flags.json) reserveStdout();
    const named = flags.team ?? args.findLast(isScript);
    const [id, extra] = args.filter((arg) => arg !== named);
    if (extra) throw usageError('resume takes one run, and at most one .ts or .js team file.');
    const pairs = [...readPairs('answer', 'ID=VALUE', flags.answer)];
    const answers = Object.fromEntries(pairs.map(([question, text]) => [question, readAnswer(text)]));
    const budget = readBudget(flags);

    return withStore(flags.store, {}, async (opened) => {
      const run = await (id === undefined
        ? findOpenRun(opened, flags.scope)
        : findRun(opened, id, flags.scope));
      const { runId, scope } = run;
      const ended = isOpen(run) ? undefined : (await readTrace(opened.store, runId, { scope })).outcome;
      if (ended) {
        warn(`The run had already ended${pairs.length > 0 ? ', so no answer was given' : ''}.`);
        reportOutcome(ended, flags);
        return exitCodeOf(ended);
      }

      const outcome = await conductRun({
        ...(await reopenRun(opened, run, { ...flags, team: named }, `resume ${runId}`)),
        begin: (runner, options) => runner.resume(runId, { answers, budget, ...options }),
      });
      return exitCodeOf(outcome);
    });
  },
});

/**
 * Refuses to choose if several runs match, because an answer meant for one run could approve another run's
 * question.
 */
async function findOpenRun({ store, name }: OpenStore, scope: string | undefined): Promise<RunSummary> {
  const [only, ...others] = (await store.journal.list({ scope })).filter(isOpen);
  if (only && others.length === 0) return only;
  const found = only ? `${others.length + 1} runs are` : 'No run is';
  throw usageError(`${found} unfinished in ${placeOf(name, scope)}. Name one that "signalbox runs" lists.`);
}
