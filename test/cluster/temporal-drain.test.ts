import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { TICKET, teamOf } from '../teams.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

test('a worker that drains lets its step finish, and leaves the next step to another worker', async () => {
  const first = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 3000, 1)));
  const second = vi.fn(() => 2);
  const a = async ({ step }) => [await step('first', first), await step('second', second)];
  const { remote, worker, addWorker } = await serveTeam(
    teamOf({ a }, { store: cluster.store }),
    cluster.address,
  );
  const run = await remote.start(TICKET);
  await vi.waitFor(() => expect(first).toHaveBeenCalled(), { timeout: 60_000, interval: 10 });
  await worker.drain({ timeoutMs: 60_000 });
  expect(second).not.toHaveBeenCalled();

  await addWorker();
  expect((await run.outcome()).output).toEqual({ a: [1, 2] });
  expect(first).toHaveBeenCalledOnce();
});

test('close works as a listener, whatever it is called with', async () => {
  const { worker } = await serveTeam(teamOf({ a: () => 1 }, { store: cluster.store }), cluster.address);
  await expect(Promise.resolve('SIGTERM').then(worker.close)).resolves.toBeUndefined();
});
