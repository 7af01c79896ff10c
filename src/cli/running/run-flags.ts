import { type FlagValues, usageError } from '../command.js';
import { budgetFlags } from '../input/read-budget.js';
import { storeFlag } from '../open-store.js';
import { watchFlags } from './open-watchers.js';
import type { RunOrigin } from './run-origin.js';

/** The flags that `run` and `resume` share. */
export const runFlags = {
  json: { help: 'Print the outcome as JSON, and nothing else' },
  store: storeFlag,
  ...budgetFlags,
  ...watchFlags,
  temporal: { value: 'ADDRESS', help: 'Run on Temporal, where "signalbox worker" does the work' },
  namespace: { value: 'NAME', help: 'The Temporal namespace' },
  'task-queue': { value: 'NAME', help: 'The Temporal task queue' },
} as const;

export type RunFlags = FlagValues<typeof runFlags>;

/** The Temporal server to run on, if any. The flags override the settings saved when the run started. */
export function readTemporal(flags: RunFlags, known?: RunOrigin['temporal']): RunOrigin['temporal'] {
  const address = flags.temporal ?? known?.address;
  const namespace = flags.namespace ?? known?.namespace;
  const taskQueue = flags['task-queue'] ?? known?.taskQueue;
  if (!address && (namespace || taskQueue))
    throw usageError('--namespace and --task-queue need --temporal ADDRESS.');
  if (address && (flags.stately || flags['stately-payloads']))
    throw usageError(
      '--stately cannot see a run on Temporal, whose machines are in a worker. Use --inspect.',
    );
  return address ? { address, namespace, taskQueue } : undefined;
}
