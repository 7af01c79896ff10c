import type { Digest } from '../../digest/digest.js';
import { previewFork } from '../../runtime/fork/preview-fork.js';
import { defineCommand, usageError } from '../command.js';
import { findRun } from '../find-run.js';
import { budgetFlags, readBudget } from '../input/read-budget.js';
import { readJsonFile } from '../input/read-json.js';
import { readPairs } from '../input/read-pairs.js';
import { useStore } from '../load-team.js';
import { withStore } from '../open-store.js';
import { print, printJson, reserveStdout } from '../print.js';
import { conductRun } from '../running/conduct-run.js';
import { reopenRun, withTeamFile } from '../running/reopen-run.js';
import { exitCodeOf } from '../running/report-outcome.js';
import { storedRunFlags } from '../running/run-flags.js';

export const fork = defineCommand({
  usage: 'fork RUN [TEAM_FILE]',
  description: `Starts a new run from the results of one that has ended or waits. It redoes only what you name, and
whatever read that work's outputs or heard its signals. "signalbox trace RUN --digest ID" prints a digest to edit.`,
  maxArgs: 2,
  flags: {
    redo: {
      value: 'ID',
      multiple: true,
      help: 'Redo a delegation. "failed" means all that are below the bar',
    },
    digest: { value: 'ID=FILE', multiple: true, help: 'Redo a delegation with the digest in this JSON file' },
    'dry-run': { help: "Show the gate's verdict and what would be redone, and run nothing" },
    'run-id': { value: 'ID', help: 'Name the fork (default: a random id)' },
    ...budgetFlags,
    ...storedRunFlags,
  },
  async run({ args: [id, teamFile], flags }) {
    if (!id) throw usageError('Name a run: signalbox fork RUN --redo failed');
    if (flags.json) reserveStdout();
    const ids = flags.redo?.flatMap((list) => list.split(',').map((one) => one.trim())) ?? [];
    const digests: [string, Digest][] = [];
    for (const [name, path] of readPairs('digest', 'ID=FILE', flags.digest))
      digests.push([name, (await readJsonFile(path)) as Digest]);
    const changes = {
      redo: ids.join() === 'failed' ? ('failed' as const) : ids,
      digests: Object.fromEntries(digests),
      runId: flags['run-id'],
      budget: readBudget(flags),
    };

    return withStore(flags.store, {}, async (opened) => {
      const origin = await findRun(opened, id, flags.scope);
      const { runId, scope } = origin;
      const setup = await reopenRun(opened, origin, withTeamFile({ ...flags }, teamFile), `fork ${runId}`);
      if (flags['dry-run']) {
        const preview = await previewFork(useStore(setup.team, opened.store), runId, {
          ...changes,
          scope: scope || undefined,
        });
        if (flags.json) printJson(preview);
        else print(describePreview(preview));
        return preview.rejections.length > 0 ? 1 : 0;
      }
      const outcome = await conductRun({
        ...setup,
        past: [],
        begin: (runner, options) => runner.fork(runId, { ...changes, ...options }),
      });
      return exitCodeOf(outcome);
    });
  },
});

function describePreview({ redone, reused, rejections }: Awaited<ReturnType<typeof previewFork>>): string {
  return [
    `Would redo: ${redone.join(', ') || 'nothing'}`,
    `Would reuse: ${reused.join(', ') || 'nothing'}`,
    ...rejections.map(({ path, code, message }) => `Refused: ${path} (${code}): ${message}`),
  ].join('\n');
}
