import { deleteRun, deleteScope } from '../../runtime/store/delete-runs.js';
import { defineCommand, usageError } from '../command.js';
import { findRun, placeOf } from '../find-run.js';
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
    store: storeFlag,
  },
  async run({ args: [id], flags: { scope, all, store } }) {
    if (id && !all) await withStore(store, {}, (opened) => removeRun(opened, id, scope));
    else if (!id && all && scope) await withStore(store, {}, (opened) => removeScope(opened, scope));
    else throw usageError('Name one run, or a whole scope: signalbox delete --all --scope NAME');
    return 0;
  },
});

async function removeRun(opened: OpenStore, id: string, scope: string | undefined): Promise<void> {
  const run = await findRun(opened, id, scope);
  // The whole id is required. With a prefix, deleting "job-1" twice would delete "job-10".
  if (run.runId !== id)
    throw usageError(`There is no run "${id}". To delete ${run.runId}, give its whole id.`);
  await deleteRun(opened.store, id, { scope: run.scope });
  forgetOrigin(opened, run);
  print(`Deleted run ${id}.`);
}

async function removeScope(opened: OpenStore, scope: string): Promise<void> {
  const found = await opened.store.journal.list({ scope });
  await deleteScope(opened.store, scope);
  for (const run of found) forgetOrigin(opened, run);
  print(`Deleted ${count(found.length, 'run')} from ${placeOf(opened.name, scope)}.`);
}
