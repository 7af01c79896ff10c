import { ActivityFailure, ApplicationFailure, proxyActivities } from '@temporalio/workflow';
import { SignalboxError, toReason } from '../../../values/error.js';
import { HEARTBEAT_TIMEOUT_MS, type JournalActivities } from '../protocol.js';

const activities = (maximumAttempts: number) =>
  proxyActivities<JournalActivities>({
    startToCloseTimeout: '10 minutes',
    heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
    retry: { initialInterval: 500, maximumInterval: 10_000, maximumAttempts },
  });

/** About a minute of tries, which outlasts a restart of the store and the lease of a dead worker. */
const patient = activities(10);
const brief = activities(1);

/** The run's journal, as the workflow reaches it. It rejects with the store's own errors. */
export const journal: JournalActivities = {
  openRun: (input) => patient.openRun(input).catch(rethrow),
  reopenRun: (input) => patient.reopenRun(input).catch(rethrow),
  commitBatch: (commit) => patient.commitBatch(commit).catch(rethrow),
  // A lease that cannot be given back expires.
  release: (lease) => brief.release(lease).catch(() => {}),
  // A command that stays is recognized by its id when it comes again.
  removeCommand: (run, id) => brief.removeCommand(run, id).catch(() => {}),
};

function rethrow(error: unknown): never {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  const code = (cause instanceof ApplicationFailure && cause.type) || 'store-failed';
  throw new SignalboxError(code, toReason(cause, code).message);
}
