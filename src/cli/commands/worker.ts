import { startWorker } from '../../adapters/temporal/start-worker.js';
import { DRAIN_TIMEOUT_MS } from '../../runtime/handles/supervise.js';
import { toReason } from '../../values/error.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { hideApiKey } from '../hide-password.js';
import { credentialFlags, readCredentials } from '../input/read-credentials.js';
import { loadTeam, useStore } from '../load-team.js';
import { storeFlag, withStore } from '../open-store.js';
import { print, warn } from '../print.js';
import { untilInterrupted } from '../until-interrupted.js';

/** Warnings that the SDK also gives for a healthy worker. */
const HARMLESS = [
  // Two of a worker's three task queues have no workflows by design.
  'No workflows registered',
  // A client left while it was polling for events.
  'Query not found',
];

export const worker = defineCommand({
  usage: 'worker TEAM_FILE --temporal ADDRESS',
  description:
    'Serves a team on Temporal until Ctrl-C or SIGTERM. Its functions get the context that the team file gives.\n' +
    'Every worker, and "signalbox run --temporal", must name the same store.',
  maxArgs: 1,
  flags: {
    temporal: { value: 'ADDRESS', help: 'The Temporal server, as host:port (default: TEMPORAL_ADDRESS)' },
    namespace: { value: 'NAME', help: 'Its namespace (default: TEMPORAL_NAMESPACE, or "default")' },
    'task-queue': { value: 'NAME', help: 'The task queue (default "signalbox-" and the name of the team)' },
    ...credentialFlags,
    store: storeFlag,
    'max-calls': { value: 'N', help: 'Functions in progress at once, over all runs (default 1000)' },
  },
  async run({ args: [file], flags }) {
    const address = flags.temporal ?? process.env.TEMPORAL_ADDRESS;
    const namespace = flags.namespace ?? (process.env.TEMPORAL_NAMESPACE || undefined);
    const taskQueue = flags['task-queue'];
    if (!file) throw usageError('Name a team file: signalbox worker TEAM_FILE --temporal ADDRESS');
    if (!address) throw usageError('Name the Temporal server, as in --temporal 127.0.0.1:7233');
    const maxConcurrentCalls = readNumber('max-calls', flags['max-calls']);
    if (maxConcurrentCalls === 0) throw usageError('--max-calls must be 1 or more.');
    const credentials = readCredentials(flags);
    const team = await loadTeam(file);

    return withStore(flags.store, { create: true }, async ({ store, name }) => {
      // A store that cannot be reached should stop the worker now, not each run that it takes.
      await store.journal.list({ limit: 1 });
      await quietenSdk();
      const options = { address, namespace, taskQueue, maxConcurrentCalls, ...credentials };
      const serving = await startWorker(useStore(team, store), options);
      const interrupted = untilInterrupted();
      print(`Serving "${team.name}" on the task queue "${serving.taskQueue}" at ${address}, with ${name}.`);
      await Promise.race([interrupted, serving.stopped]);
      await serving.drain({ timeoutMs: DRAIN_TIMEOUT_MS });
      return 0;
    });
  },
});

/**
 * Prints the SDK's warnings and hides its messages about state changes. If the SDK is absent, `startWorker` reports
 * that.
 */
async function quietenSdk(): Promise<void> {
  const sdk = await import('@temporalio/worker').catch(() => undefined);
  sdk?.Runtime.install({
    logger: new sdk.DefaultLogger('WARN', ({ message, meta }) => {
      if (HARMLESS.some((text) => message.includes(text))) return;
      const cause = meta?.error ? `: ${toReason(meta.error, '').message}` : '';
      warn(`temporal: ${hideApiKey(message + cause, process.argv)}`);
    }),
    telemetryOptions: { logging: { forward: {}, filter: { core: 'WARN', other: 'ERROR' } } },
    shutdownSignals: [],
  });
}
