import { setTimeout as sleep } from 'node:timers/promises';
import { activityInfo } from '@temporalio/activity';
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import { brief, TICKET, teamOf } from '../teams.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

async function workflowOf(runId) {
  const connection = await Connection.connect({ address: cluster.address });
  onTestFinished(() => connection.close());
  return new Client({ connection }).workflow.getHandle(`signalbox//${runId}`);
}

async function readActivities(runId) {
  const { events } = await (await workflowOf(runId)).fetchHistory();
  return events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
}

/** Runs a team of three functions on a store with these changes, and checks that nothing is lost or repeated. */
async function runOnce(runId, changes) {
  const digest = vi.fn(() => ({ delegate: [brief('schema', { inputs: ['log'] })] }));
  const schema = vi.fn(() => 'checked');
  const synthesize = vi.fn(({ results }) => results[0].output);
  const team = teamOf({ schema }, { digest, synthesize, store: { ...cluster.store, ...changes } });
  const { remote } = await serveTeam(team, cluster.address);
  const heard = [];
  const task = { ticket: TICKET, attachments: { log: 'x'.repeat(10_000) } };
  const outcome = await remote.run(task, { runId, onEvent: (event) => heard.push(event) });

  expect(outcome).toMatchObject({ status: 'completed', output: 'checked' });
  for (const work of [digest, schema, synthesize]) expect(work).toHaveBeenCalledOnce();
  const { events } = await readTrace(cluster.store, runId);
  assertInvariants(events);
  expect(heard).toEqual(events);
  return readActivities(runId);
}

test("a run with one call at a time has a real activity only for each of the team's functions", async () => {
  expect(await runOnce('plain', {})).toEqual(['runCall', 'runCall', 'runCall']);
});

test.each(['digest', 'execute', 'synthesize'])(
  'a workflow task that fails after its commit, as it starts %s, repeats no work',
  async (name) => {
    const { payloads } = cluster.store;
    let hasFailed = false;
    // The call's arguments are large, so the task needs the store to hand them to Temporal.
    async function put(run, key, data) {
      if (hasFailed || !Buffer.from(data).includes(`"effect":{"name":"${name}"`))
        return payloads.put(run, key, data);
      hasFailed = true;
      throw new Error('The store is down');
    }

    expect(await runOnce(`lost-${name}`, { payloads: { ...payloads, put } })).toContain('reopenRun');
  },
);

test('a cancel that arrives while the end is being stored leaves the run completed', async () => {
  const { journal } = cluster.store;
  const workflow = await workflowOf('cancelled-last');
  // Temporal then refuses the task that would close the workflow.
  async function append(lease, batch) {
    if (batch.status === 'completed') await workflow.cancel();
    return journal.append(lease, batch);
  }

  expect(await runOnce('cancelled-last', { journal: { ...journal, append } })).toContain('reopenRun');
});

test('a commit that is too slow for a local activity is stored once, by a real one', async () => {
  const { journal } = cluster.store;
  let late;
  function append(lease, batch) {
    if (late || batch.entries.length === 0 || !activityInfo().isLocal) return journal.append(lease, batch);
    late = sleep(4000).then(() => journal.append(lease, batch));
    return late;
  }

  expect(await runOnce('slow', { journal: { ...journal, append } })).toContain('commitBatch');
  await expect(late).rejects.toMatchObject({ code: 'run-locked' });
});

test('a journal that is not idempotent gets every commit from a real activity', async () => {
  const { journal } = cluster.store;
  const local = [];
  function append(lease, batch) {
    if (batch.entries.length > 0) local.push(activityInfo().isLocal);
    return journal.append(lease, batch);
  }
  await runOnce('not-idempotent', { journal: { ...journal, idempotent: undefined, append } });

  expect(new Set(local)).toEqual(new Set([false]));
});
