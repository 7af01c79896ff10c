import { afterAll, beforeAll } from 'vitest';
import { describeThreads } from '../behaviour/describe-threads.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

const store = () => cluster.store;

describeThreads('on Postgres', { store, serve: async (team) => team });
describeThreads('on Temporal', {
  store,
  serve: async (team) => (await serveTeam(team, cluster.address)).remote,
});
