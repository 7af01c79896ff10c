import { afterAll, beforeAll, expect, test } from 'vitest';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { topicModel } from '../adapters/ai/topic-model.js';
import { describeEmbeddings } from '../behaviour/describe-embeddings.js';
import { brief, teamOf } from '../teams.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

describeEmbeddings('on Postgres', () => cluster.store);

test('a run on Temporal recalls a ticket that shares no word with its own', async () => {
  const recalledTickets = [];
  const digest = ({ recalled }) => {
    recalledTickets.push(recalled.map(({ ticket }) => ticket));
    return { delegate: [brief('clerk')] };
  };
  const store = withEmbeddings(cluster.store, { model: topicModel() });
  const { remote } = await serveTeam(teamOf({ clerk: () => 'done' }, { store, digest }), cluster.address);
  for (const ticket of ['I was charged twice', 'Where is my parcel?', 'Duplicate payment on my card'])
    await remote.run(ticket, { scope: 'acme' });
  expect(recalledTickets).toEqual([[], [], ['I was charged twice']]);
});
