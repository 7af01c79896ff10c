import { setTimeout as sleep } from 'node:timers/promises';
import { connectTeam } from 'xstate-signalbox/temporal';
import { fleetTeam } from '../../test/cluster/fleet-team.js';
import { spawnWorker } from '../../test/cluster/spawn-worker.js';

/** For each run, the milliseconds from `send` of an escalation to the abort of a specialist on another worker. */
export async function timeAborts(cluster, runs: number): Promise<number[]> {
  const taskQueue = 'aborts';
  // With one slot a worker, whoever raises the alarm is never on the worker of whoever it aborts.
  const flags = ['--task-queue', taskQueue, '--max-calls', '1'];
  const workers = await Promise.all([0, 1].map(() => spawnWorker(cluster, flags)));
  const remote = await connectTeam(fleetTeam({ store: cluster.store }), {
    address: cluster.address,
    taskQueue,
  });
  const runIds = [];
  try {
    for (let n = 0; n < runs; n++) {
      const { status, runId } = await remote.run('alarm');
      if (status !== 'blocked') throw new Error(`A run was ${status}.`);
      runIds.push(runId);
    }
    await sleep(500);
  } finally {
    await Promise.all([remote.close(), ...workers.map((worker) => worker.kill())]);
  }
  const notes = workers.flatMap(({ notes }, worker) => notes.map((note) => ({ ...note, worker })));
  return runIds.map((runId) => {
    const [interrupt, abort] = ['interrupt', 'aborted'].map((what) =>
      notes.find((note) => note.runId === runId && note.what === what),
    );
    if (!interrupt || !abort || interrupt.worker === abort.worker)
      throw new Error('No abort crossed workers.');
    return abort.at - interrupt.at;
  });
}
