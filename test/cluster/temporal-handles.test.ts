import { afterAll, beforeAll } from 'vitest';
import { describeHandles } from '../behaviour/describe-handles.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

describeHandles('on Temporal', {
  store: () => cluster.store,
  reopen: (store) => ({ ...store }),
  serve: async (team) => (await serveTeam(team, cluster.address)).remote,
});
