import type { RunKey } from '../recall/knowledge.js';
import { searchRuns } from '../runtime/store/list-runs.js';
import { runNotFound } from '../runtime/store/read-journal.js';
import type { ListedRun, RunSummary, Store } from '../runtime/store/store.js';
import { usageError } from './command.js';
import { DEFAULT_SCOPE, type OpenStore } from './open-store.js';

const MAX_LISTED = 10;

/** Finds the run with this id, or the only run whose id starts with it. Without `scope`, it searches every scope. */
export async function findRun({ store, name }: OpenStore, id: string, scope?: string): Promise<RunSummary> {
  const likely = await store.journal.find({ runId: id, scope: scope ?? DEFAULT_SCOPE });
  if (likely) return likely;

  const alike = (await store.journal.list({ scope })).filter(({ runId }) => id && runId.startsWith(id));
  const exact = alike.filter(({ runId }) => runId === id);
  const found = exact.length > 0 ? exact : alike;
  if (found[0] && found.length === 1) return found[0];
  if (found.length === 0)
    throw usageError(`There is no run "${id}" in ${placeOf(name, scope)}. "signalbox runs" lists them.`);
  const listed = found.slice(0, MAX_LISTED).map((run) => `\n  ${run.runId} in the scope "${run.scope}"`);
  throw usageError(`"${id}" fits ${found.length} runs. Give more of the id, or --scope:${listed.join('')}`);
}

/** For what cannot be undone. With a prefix, deleting "job-1" twice would delete "job-10". */
export async function findWholeId(
  opened: OpenStore,
  id: string,
  scope: string | undefined,
  verb: string,
): Promise<RunSummary> {
  const run = await findRun(opened, id, scope);
  if (run.runId === id) return run;
  throw usageError(`There is no run "${id}". To ${verb} ${run.runId}, give its whole id.`);
}

/** A run's summary as it is now, with whether it is stalled. */
export async function readListedRun(store: Store, { runId, scope }: RunKey): Promise<ListedRun> {
  const [run] = await searchRuns(store, { runId, scope, limit: 1 }, 'The command');
  if (!run) throw runNotFound({ runId, scope });
  return run;
}

export const isOpen = ({ status }: RunSummary): boolean => status === 'running' || status === 'waiting';

export function placeOf(store: string, scope: string | undefined): string {
  return scope === undefined ? store : `the scope "${scope}" of ${store}`;
}
