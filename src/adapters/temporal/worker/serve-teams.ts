import { randomUUID } from 'node:crypto';
import { NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import type { CallEnvironment } from '../../../runtime/calls/session.js';
import { systemClock } from '../../../runtime/clock.js';
import { readDrainTimeout } from '../../../runtime/handles/supervise.js';
import { nestAround } from '../../../runtime/nest-around.js';
import { type SharedTeam, unreachable } from '../cluster-options.js';
import { callQueueOf, HEARTBEAT_INTERVAL_MS } from '../protocol.js';
import { referenceCodec } from '../reference-codec.js';
import type { DrainableWorker, TeamWorker, TeamWorkerOptions } from '../team-worker.js';
import { bundleWorkflow } from './bundle-workflow.js';
import { callActivities } from './call-activities.js';
import { journalActivities } from './journal-activities.js';
import { recoverWorkflows } from './recover-workflows.js';

const MAX_CONCURRENT_CALLS = 1000;

/** Polls three task queues: one for workflows and their commits, one for calls, and this worker's mailbox. */
export async function serveTeams(
  teams: SharedTeam[],
  store: SharedTeam['store'],
  options: TeamWorkerOptions & { taskQueue: string },
): Promise<DrainableWorker> {
  const { address, tls, apiKey, namespace, taskQueue, maxCachedWorkflows } = options;
  const environments = new Map(teams.map((team) => [team.config.name, toEnvironment(team, options)]));
  const mailbox = `${taskQueue}/worker-${randomUUID()}`;
  const drain = { timeoutMs: 0 };
  const { runCall, runLocalCall, ...mailboxActivities } = callActivities(
    environments,
    store.journal,
    mailbox,
    drain,
  );

  const connection = await NativeConnection.connect({ address, tls, apiKey }).catch((cause) => {
    throw unreachable(address, cause);
  });
  const workflowBundle = await bundleWorkflow().catch(async (error) => {
    await connection.close();
    throw error;
  });
  const queues: WorkerOptions[] = [
    {
      taskQueue,
      workflowBundle,
      activities: { ...journalActivities(store, teams), runLocalCall },
      maxCachedWorkflows,
      // How long the runs that a dead worker had in memory wait for it.
      stickyQueueScheduleToStartTimeout: 3000,
      // A history that a new release cannot replay would hang. Failed, its run resumes from the journal.
      workflowFailureErrorTypes: { '*': ['NondeterminismError'] },
    },
    {
      taskQueue: callQueueOf(taskQueue),
      activities: { runCall },
      maxConcurrentActivityTaskExecutions: options.maxConcurrentCalls ?? MAX_CONCURRENT_CALLS,
    },
    { taskQueue: mailbox, activities: mailboxActivities },
  ];
  const shared = {
    connection,
    namespace,
    dataConverter: { payloadCodecs: [referenceCodec(store.payloads)] },
    maxHeartbeatThrottleInterval: HEARTBEAT_INTERVAL_MS / 2,
  };

  const created = await Promise.allSettled(queues.map((queue) => Worker.create({ ...shared, ...queue })));
  const workers = created.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const worker = runTogether(workers, connection);
  const failed = created.find((result) => result.status === 'rejected');
  try {
    if (failed) throw unreachable(address, failed.reason);
    const stopRecovery = await recoverWorkflows(teams, options);
    const stopped = worker.stopped.finally(stopRecovery);
    const stop = async (timeoutMs: number) => {
      drain.timeoutMs = timeoutMs;
      // The other two queues store the steps that are finishing, and they stop when this one has.
      const calls = workers.find(({ options }) => options.taskQueue === callQueueOf(taskQueue));
      if (timeoutMs > 0 && calls?.getState() === 'RUNNING') calls.shutdown();
      await Promise.all([stopRecovery(), timeoutMs > 0 ? stopped : worker.close()]);
      return stopped;
    };
    return {
      taskQueue,
      stopped,
      close: () => stop(0),
      drain: async (given) => stop(readDrainTimeout(given)),
    };
  } catch (error) {
    await worker.close();
    throw error;
  }
}

/** When one stops they all do, since a worker that lacks one of its queues would strand its calls. */
function runTogether(workers: Worker[], connection: NativeConnection): Omit<TeamWorker, 'taskQueue'> {
  const shutDown = () => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const running = workers.map((worker) => worker.run().finally(shutDown));
  const stopped = Promise.allSettled(running).then(async () => {
    await connection.close();
    await Promise.all(running);
  });
  return {
    stopped,
    close() {
      shutDown();
      return stopped;
    },
  };
}

function toEnvironment(team: SharedTeam, options: TeamWorkerOptions): CallEnvironment {
  return {
    team,
    clock: systemClock,
    context: options.context ?? team.defaults.context,
    around: nestAround(team.defaults.around, options.around),
  };
}
