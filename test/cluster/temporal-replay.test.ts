import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Worker } from '@temporalio/worker';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { referenceCodec } from '../../src/adapters/temporal/reference-codec.js';
import { bundleWorkflow } from '../../src/adapters/temporal/worker/bundle-workflow.js';
import { recordedTeam } from './recorded-team.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

const readFixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const codecOf = (payloads) =>
  referenceCodec({ put: async () => {}, get: async (_run, key) => Buffer.from(payloads[key]) });

async function replay(history, payloads) {
  const dataConverter = { payloadCodecs: [codecOf(payloads)] };
  const options = { workflowBundle: await bundleWorkflow(), dataConverter };
  return Worker.runReplayHistory(options, history, 'signalbox//recorded');
}

describe("a history of today's code", () => {
  const { histories, payloads } = JSON.parse(readFixture('histories.json'));

  test.each([
    ['up to its question', histories[0]],
    ['from its answer on', histories[1]],
  ])('replays %s', async (_name, history) => {
    await expect(replay(history, payloads)).resolves.toBeUndefined();
  });

  test('does not replay once an activity in it is changed', async () => {
    const changed = JSON.stringify(histories[0]).replace('{"name":"commitBatch"}', '{"name":"release"}');

    await expect(replay(JSON.parse(changed), payloads)).rejects.toMatchObject({
      name: 'DeterminismViolationError',
    });
  });
});

describe('a workflow of the first release', () => {
  const { history, payloads } = JSON.parse(gunzipSync(readFixture('first-release-history.json.gz')));

  /** The arguments of each write to the journal that the workflow made. */
  async function readCommits() {
    const inputs = history.events
      .map((event) => event.activityTaskScheduledEventAttributes)
      .filter((activity) => activity?.activityType.name === 'commit')
      .map(({ input }) => ({ ...input.payloads[0], data: Buffer.from(input.payloads[0].data, 'base64') }));
    return (await codecOf(payloads).decode(inputs)).map(({ data }) => JSON.parse(data));
  }

  test('does not replay', async () => {
    await expect(replay(history, payloads)).rejects.toMatchObject({ name: 'DeterminismViolationError' });
  });

  test('leaves a run that goes on from its journal, with nothing repeated', async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const { store } = cluster;
    // The workers were replaced just before the nested team's specialist asked its question.
    const commits = await readCommits();
    const asked = commits.findIndex(({ batch }) => batch.entries.some(({ type }) => type === 'ask'));
    const [first, ...rest] = commits.slice(0, asked);
    const lease = await store.journal.create(first.run, first.batch);
    for (const { batch } of rest) await store.journal.append(lease, batch);
    await store.journal.release(lease);
    const before = await store.journal.readEvents(lease);

    const called = [];
    const around = ({ name, path }, next) => called.push(`${name} ${path.join('/')}`) && next();
    around.step = ({ name }, next) => called.push(`step ${name}`) && next();
    const team = recordedTeam({ store, around });
    await expect(team.resume('recorded')).rejects.toMatchObject({ code: 'run-locked' });
    // A worker finds the run by itself, and starts a new workflow for it.
    const run = (await serveTeam(team, cluster.address)).remote.attach('recorded');
    expect((await run.outcome()).status).toBe('waiting');
    await run.answer('q1', 'b');
    const { status, output } = await run.outcome();

    expect(status).toBe('partial');
    expect(output).toEqual({ scout: 1, schema: 'row\n'.repeat(2000), probes: { probe: 'b' } });
    // `slow` had not ended, and whether it starts again depends on how long ago the history was recorded.
    expect(called.filter((call) => call !== 'execute slow')).toEqual([
      'execute probes/probe',
      'execute probes/probe',
    ]);
    const { events } = await readTrace(store, 'recorded');
    expect(events.slice(0, before.length)).toEqual(before);
  });
});
