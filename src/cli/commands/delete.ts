import type { RunKey } from '../../recall/knowledge.js';
import { deleteRun, deleteRuns, deleteScope } from '../../runtime/store/delete-runs.js';
import { eachRun } from '../../runtime/store/list-runs.js';
import { defineCommand, usageError } from '../command.js';
import { findWholeId, placeOf } from '../find-run.js';
import { readDuration } from '../input/read-duration.js';
import { type OpenStore, storeFlag, withStore } from '../open-store.js';
import { print } from '../print.js';
import { forgetOrigin } from '../running/run-origin.js';
import { count } from '../view/style.js';

export const remove = defineCommand({
  usage: 'delete RUN',
  description: 'Removes a run for good, with its task, its answers and what was learned from it.',
  maxArgs: 1,
  flags: {
    scope: { value: 'NAME', help: 'Look for the run in this scope only' },
    all: { help: 'In place of RUN: every run of the scope that --scope names' },
    'older-than': {
      value: 'TIME',
      help: 'In place of RUN: every run that ended longer ago, such as 30d or 12h',
    },
    store: storeFlag,
  },
  async run({ args: [id], flags: { scope, all, store, 'older-than': olderThan } }) {
    if ([id, all, olderThan].filter(Boolean).length !== 1 || (all && !scope))
      throw usageError('Name one run, or --all with --scope NAME, or an age such as --older-than 30d.');
    const ageMs = olderThan === undefined ? undefined : readDuration('older-than', olderThan);
    await withStore(store, {}, async (opened) => {
      if (id) await removeRun(opened, id, scope);
      else if (ageMs !== undefined) await removeEnded(opened, Date.now() - ageMs, scope);
      else if (scope) await removeScope(opened, scope);
    });
    return 0;
  },
});

async function removeRun(opened: OpenStore, id: string, scope: string | undefined): Promise<void> {
  const run = await findWholeId(opened, id, scope, 'delete');
  await deleteRun(opened.store, id, { scope: run.scope });
  forgetOrigin(opened, run);
  print(`Deleted run ${id}.`);
}

async function removeEnded(opened: OpenStore, endedBefore: number, scope: string | undefined): Promise<void> {
  const { store, name } = opened;
  // With a misspelled scope, a nightly job would keep old runs for ever and report no fault.
  if (scope !== undefined && (await store.journal.list({ scope, limit: 1 })).length === 0)
    throw usageError(`There are no runs in ${placeOf(name, scope)}.`);
  const ended: RunKey[] = [];
  for await (const run of eachRun(store, { scope, endedBefore }, 'delete --older-than'))
    ended.push({ runId: run.runId, scope: run.scope });
  const deleted = await deleteRuns(store, { endedBefore, scope });
  for (const run of ended) forgetOrigin(opened, run);
  print(`Deleted ${count(deleted, 'run')} from ${placeOf(name, scope)}.`);
}

async function removeScope(opened: OpenStore, scope: string): Promise<void> {
  const found = await opened.store.journal.list({ scope });
  await deleteScope(opened.store, scope);
  for (const run of found) forgetOrigin(opened, run);
  print(`Deleted ${count(found.length, 'run')} from ${placeOf(opened.name, scope)}.`);
}
