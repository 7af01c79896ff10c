import { type FlagValues, usageError } from '../command.js';
import { credentialFlags } from '../input/read-credentials.js';
import { storeFlag } from '../open-store.js';
import { watchFlags } from './open-watchers.js';
import type { RunOrigin } from './run-origin.js';

const clusterFlags = {
  namespace: { value: 'NAME', help: 'The Temporal namespace (default: TEMPORAL_NAMESPACE)' },
  'task-queue': { value: 'NAME', help: 'The Temporal task queue' },
  ...credentialFlags,
} as const;

/** The flags of every command that may drive a run. */
export const runFlags = {
  json: { help: 'Print the outcome as JSON, and nothing else' },
  store: storeFlag,
  ...watchFlags,
  temporal: { value: 'ADDRESS', help: 'Run on Temporal, where "signalbox worker" does the work' },
  ...clusterFlags,
} as const;

/** The flags of every command that goes on with a stored run. */
export const storedRunFlags = {
  team: { value: 'TEAM_FILE', help: 'The team file (default: the one that started the run)' },
  scope: { value: 'NAME', help: 'Look for the run in this scope only' },
  ...runFlags,
} as const;

export type RunFlags = FlagValues<typeof runFlags>;
export type StoredRunFlags = FlagValues<typeof storedRunFlags>;

/**
 * The Temporal server to run on, if any. The flags override the settings saved when the run started.
 * `TEMPORAL_ADDRESS` is not read, because a variable that was set for another program must not move a local run.
 */
export function readTemporal(flags: RunFlags, known?: RunOrigin['temporal']): RunOrigin['temporal'] {
  const address = flags.temporal ?? known?.address;
  if (!address) {
    const stray = Object.keys(clusterFlags).find((name) => name in flags);
    if (stray) throw usageError(`Flags such as --${stray} need --temporal ADDRESS.`);
    return undefined;
  }
  if (flags.stately || flags['stately-payloads'])
    throw usageError(
      '--stately cannot see a run on Temporal, whose machines are in a worker. Use --inspect.',
    );
  const namespace =
    flags.namespace ?? (known ? known.namespace : process.env.TEMPORAL_NAMESPACE || undefined);
  return { address, namespace, taskQueue: flags['task-queue'] ?? known?.taskQueue };
}
