import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import { workflowIdOf } from '../../src/adapters/temporal/workflow-id.js';
import { describeForks } from '../behaviour/describe-forks.js';
import { describeHandles } from '../behaviour/describe-handles.js';
import { brief, TICKET, teamOf } from '../teams.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

const serve = async (team) => (await serveTeam(team, cluster.address)).remote;

describeHandles('on Temporal', { store: () => cluster.store, reopen: (store) => ({ ...store }), serve });

test('a run whose workflow was terminated goes on by itself, and repeats nothing', async () => {
  const digest = vi.fn(() => ({ delegate: [brief('scan'), brief('refund', { inputs: ['scan'] })] }));
  const scan = vi.fn(() => 'scanned');
  const pay = vi.fn(() => 'paid');
  let attempts = 0;
  async function refund({ step }) {
    const paid = await step('pay', pay);
    return ++attempts === 1 ? new Promise(() => {}) : paid;
  }
  const remote = await serve(teamOf({ scan, refund }, { digest, store: cluster.store }));
  const run = await remote.start(TICKET);
  await vi.waitFor(() => expect(attempts).toBe(1), { timeout: 30_000 });

  const connection = await Connection.connect({ address: cluster.address });
  onTestFinished(() => connection.close());
  const workflowId = workflowIdOf({ scope: '', runId: run.runId });
  await new Client({ connection }).workflow.getHandle(workflowId).terminate();

  expect(await run.outcome()).toMatchObject({ status: 'completed', output: { refund: 'paid' } });
  for (const work of [digest, scan, pay]) expect(work).toHaveBeenCalledOnce();
  assertInvariants((await readTrace(cluster.store, run.runId)).events);
});
describeForks('on Temporal', { store: () => cluster.store, serve });
