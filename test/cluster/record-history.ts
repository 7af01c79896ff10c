// Records the histories that temporal-replay.test.ts replays: npx tsx test/cluster/record-history.ts
// A change that needs new ones fails the workflows in flight when it is deployed, so its release must say so.
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { Client, Connection } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { connectTeam, startWorker } from 'xstate-signalbox/temporal';
import { TICKET } from '../teams.js';
import { recordedTeam } from './recorded-team.js';
import { startCluster } from './start-cluster.js';

const cluster = await startCluster();
const payloads = {};
const store = {
  ...cluster.store,
  payloads: {
    get: cluster.store.payloads.get,
    put(run, key, data) {
      payloads[key] = Buffer.from(data).toString();
      return cluster.store.payloads.put(run, key, data);
    },
  },
};

const team = recordedTeam({ store });
const { address } = cluster;
const worker = await startWorker(team, { address });
const remote = await connectTeam(team, { address });
const connection = await Connection.connect({ address });
const histories = [];
async function record(running, expected) {
  const { status } = await running;
  if (status !== expected) throw new Error(`The run is ${status}, not ${expected}.`);
  const history = await new Client({ connection }).workflow.getHandle('signalbox//recorded').fetchHistory();
  histories.push(JSON.parse(historyToJSON(history).replaceAll(`${process.pid}@${hostname()}`, 'recorder')));
}

try {
  await record(remote.run(TICKET, { runId: 'recorded' }), 'waiting');
  await record(remote.resume('recorded', { answers: { q1: 'b' } }), 'partial');
  const fixture = new URL('fixtures/histories.json', import.meta.url);
  writeFileSync(fixture, `${JSON.stringify({ histories, payloads })}\n`);
} finally {
  await Promise.all([connection.close(), remote.close(), worker.close()]);
  await cluster.stop();
}
