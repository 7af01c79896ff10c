import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { deleteRun, readTrace } from 'xstate-signalbox';
import { postgresStore } from 'xstate-signalbox/postgres';
import { connectTeam } from 'xstate-signalbox/temporal';
import { HISTORY_LIMITS } from '../../src/adapters/temporal/protocol.js';
import { bundleWorkflow } from '../../src/adapters/temporal/worker/bundle-workflow.js';
import { brief, TICKET, teamOf, untilAborted } from '../teams.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

vi.mock('../../src/adapters/temporal/worker/bundle-workflow.js', { spy: true });

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ durable: true });
});
afterAll(() => cluster?.stop());

const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
const approver = ({ ask }) => ask('ship', { text: 'Ship it?' });

async function serve(members, options = {}, workerOptions = {}) {
  const team = teamOf(members, { store: cluster.store, ...options });
  return { team, ...(await serveTeam(team, cluster.address, workerOptions)) };
}

/** A specialist that stores a step, and then works until `finish` is called or it is aborted. */
function heldWork() {
  const work = { calls: 0, steps: 0 };
  const finished = new Promise((resolve) => {
    work.finish = resolve;
  });
  work.execute = async (args) => {
    await args.step('first', () => ++work.steps);
    work.calls++;
    return Promise.race([finished, untilAborted(args)]);
  };
  work.begun = () => eventually(() => expect(work.calls).toBeGreaterThan(0));
  return work;
}

async function workflowOf(runId) {
  const connection = await Connection.connect({ address: cluster.address });
  onTestFinished(() => connection.close());
  return new Client({ connection }).workflow.getHandle(`signalbox//${runId}`);
}

async function expireLeases() {
  const database = new pg.Client(cluster.postgres.url);
  await database.connect();
  await database.query("UPDATE signalbox_runs SET expires_at = now() - interval '1 second'");
  await database.end();
}

test("a worker's context and around reach the functions that it runs", async () => {
  const wrapped = [];
  const around = ({ name }, next) => wrapped.push(name) && next();
  const { remote } = await serve(
    { schema: ({ context }) => context.key },
    {},
    { context: { key: 'k1' }, around },
  );

  expect((await remote.run(TICKET)).output).toEqual({ schema: 'k1' });
  expect(wrapped).toEqual(['digest', 'execute']);
});

test('the trace that a client starts reaches the calls on a worker, also after a wait', async () => {
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  const seen = [];
  const around = (call, next) => seen.push(call.traceparent) && next();
  around.start = () => traceparent;
  const { remote } = await serve({ schema: approver }, { around });
  const { runId, questions } = await remote.run(TICKET);
  await remote.resume(runId, { answers: { [questions[0].id]: true } });

  expect(seen).toEqual([traceparent, traceparent, traceparent]);
});

test.each(['context', 'around', 'inspect', 'clock'])('a client refuses the run option %s', async (name) => {
  const remote = await connectTeam(teamOf({}, { store: cluster.store }), { address: cluster.address });
  onTestFinished(() => remote.close());
  const refusal = { code: 'invalid-options', message: expect.stringContaining(`takes no ${name}`) };

  await expect(remote.run(TICKET, { [name]: () => {} })).rejects.toMatchObject(refusal);
  await expect(remote.resume('some-run', { [name]: () => {} })).rejects.toMatchObject(refusal);
});

test('a client with another team, store or namespace than the workers is told so', async () => {
  const { where } = await serve({ schema: () => null });
  const pool = new pg.Pool({ connectionString: await cluster.postgres.createDatabase() });
  onTestFinished(() => pool.end());
  async function refusal(teamOptions, options = {}) {
    const remote = await connectTeam(teamOf({}, { store: cluster.store, ...teamOptions }), {
      ...where,
      ...options,
    });
    const error = await remote.run(TICKET).catch((thrown) => thrown);
    await remote.close();
    return `${error.code}: ${error.message}`;
  }

  expect(await refusal({ name: 'triage' })).toMatch(/^wrong-team: .*"triage".*release-check/);
  expect(await refusal({ store: postgresStore(pool) })).toMatch(/must share one store/);
  expect(await refusal({}, { namespace: 'billing' })).toMatch(/^temporal-failed: .*billing/);
});

test('a run outlives its client, and another client follows it to its end', async () => {
  const work = heldWork();
  const { team, remote, where } = await serve({ schema: work.execute });
  const first = remote.run(TICKET, { runId: 'handed-over' }).catch(({ code }) => code);
  await work.begun();
  await remote.close();
  expect(await first).toBe('aborted');

  const second = await connectTeam(team, where);
  onTestFinished(() => second.close());
  for (const news of [{ answers: { q1: true } }, { budget: { delegations: 10 } }, { maxRoute: 'fast' }])
    await expect(second.resume('handed-over', news)).rejects.toMatchObject({ code: 'run-locked' });
  const outcome = await second.resume('handed-over', { onEvent: () => work.finish('done') });

  expect([outcome.output, work.calls]).toEqual([{ schema: 'done' }, 1]);
});

test('a run that Temporal drives can be neither resumed locally nor deleted, even once its lease has expired', async () => {
  const work = heldWork();
  const { team, remote, worker, addWorker } = await serve({ schema: work.execute });
  const running = remote.run(TICKET, { runId: 'contested' });
  await work.begun();
  await expect(deleteRun(cluster.store, 'contested')).rejects.toMatchObject({ code: 'run-locked' });

  await worker.close();
  await expireLeases();
  await expect(team.resume('contested')).rejects.toMatchObject({ code: 'run-locked' });
  await expect(deleteRun(cluster.store, 'contested')).rejects.toMatchObject({ code: 'run-locked' });

  work.finish('done');
  await addWorker();
  expect((await running).output).toEqual({ schema: 'done' });
  expect(work).toMatchObject({ calls: 2, steps: 1 });
});

test('a run that this process drives cannot be resumed on Temporal', async () => {
  const work = heldWork();
  const { team, remote } = await serve({ schema: work.execute });
  const running = team.run(TICKET, { runId: 'local' });
  await work.begun();

  await expect(remote.resume('local')).rejects.toMatchObject({ code: 'run-locked' });
  work.finish('done');
  expect((await running).status).toBe('completed');
});

test('a call that no worker can take fails at its fifth loss, with the cause', async () => {
  const { payloads } = cluster.store;
  let tries = 0;
  async function get(run, key) {
    const data = await payloads.get(run, key);
    if (!Buffer.from(data).includes('"name":"execute"')) return data;
    throw new Error(`Bad sector ${++tries}`);
  }
  const { remote } = await serve(
    { schema: () => null },
    {
      store: { ...cluster.store, payloads: { ...payloads, get } },
      digest: () => ({ delegate: [brief('schema', { inputs: ['log'] })] }),
    },
  );
  const { results } = await remote.run({ ticket: TICKET, attachments: { log: 'x'.repeat(10_000) } });

  expect(results[0].error).toEqual({ code: 'worker-lost', message: expect.stringContaining('Bad sector 5') });
});

test('a waiting run moves between this process and Temporal', async () => {
  const { team, remote } = await serve({
    schema: async (args) => [await approver(args), await args.ask('when', { text: 'When?' })],
  });
  const { runId } = await team.run(TICKET);
  const events = [];
  await remote.resume(runId, { answers: { q1: true }, onEvent: ({ type }) => events.push(type) });

  expect(events).toEqual(['run.resumed', 'question.answered', 'question.asked', 'run.waiting']);
  expect((await team.resume(runId, { answers: { q2: 'noon' } })).output).toEqual({ schema: [true, 'noon'] });
});

test('cancel ends a running run and a waiting one, and leaves a finished one as it is', async () => {
  const work = heldWork();
  const { remote } = await serve(
    { hold: work.execute, approver },
    { digest: ({ task }) => (task.ticket === 'answer' ? { answer: 1 } : { delegate: [brief(task.ticket)] }) },
  );
  const run = (ticket) => remote.run(ticket, { runId: ticket, scope: 'cancels' });
  const cancel = async (runId) => (await remote.cancel(runId, { scope: 'cancels' })).status;
  const running = run('hold');
  await Promise.all([work.begun(), run('approver'), run('answer')]);

  expect(await Promise.all(['hold', 'approver', 'answer'].map(cancel))).toEqual([
    'cancelled',
    'cancelled',
    'completed',
  ]);
  expect((await running).status).toBe('cancelled');
  await deleteRun(cluster.store, 'answer', { scope: 'cancels' });
  await expect(cancel('answer')).rejects.toMatchObject({ code: 'run-not-found' });
  await expect(cancel('unknown')).rejects.toMatchObject({ code: 'run-not-found' });
});

test('a cancel that arrives while a wait is being stored ends the run', async () => {
  const { journal } = cluster.store;
  const workflow = await workflowOf('cancelled-late');
  async function append(lease, batch) {
    if (batch.status === 'waiting') await workflow.cancel();
    return journal.append(lease, batch);
  }
  const { remote } = await serve(
    { approver },
    { store: { ...cluster.store, journal: { ...journal, append } } },
  );

  expect((await remote.run(TICKET, { runId: 'cancelled-late' })).status).toBe('cancelled');
  expect((await readTrace(cluster.store, 'cancelled-late')).outcome.status).toBe('cancelled');
});

test('a run whose workflow was terminated goes on from its journal', async () => {
  const work = heldWork();
  const { remote } = await serve({ schema: work.execute });
  const running = remote.run(TICKET, { runId: 'terminated' }).catch((error) => error);
  await work.begun();
  await (await workflowOf('terminated')).terminate();
  expect(await running).toMatchObject({
    code: 'temporal-failed',
    message: expect.stringContaining('Resume'),
  });

  work.finish('done');
  expect((await remote.resume('terminated')).output).toEqual({ schema: 'done' });
  expect(work.steps).toBe(1);
});

test('a run whose history a new release cannot replay does not hang, and goes on from its journal', async () => {
  const work = heldWork();
  const { remote, worker, addWorker } = await serve({ schema: work.execute });
  const running = remote.run(TICKET, { runId: 'upgraded' }).catch((error) => error);
  await work.begun();
  await worker.close();

  const { code } = await bundleWorkflow();
  const extraTimer = 'await new Promise((resolve) => setTimeout(resolve, 1));';
  const nextRelease = code.replace('backend.take(opened);', `${extraTimer} $&`);
  expect(nextRelease === code).toBe(false);
  vi.mocked(bundleWorkflow).mockResolvedValueOnce({ code: nextRelease });
  await addWorker();
  expect(await running).toMatchObject({
    code: 'temporal-failed',
    message: expect.stringContaining('Resume'),
  });

  await expireLeases();
  work.finish('done');
  expect([(await remote.resume('upgraded')).output, work.steps]).toEqual([{ schema: 'done' }, 1]);
});

test('a history at its limit halts the run by name, and the run resumes in a new one', async () => {
  const { signals } = HISTORY_LIMITS;
  onTestFinished(() => void Object.assign(HISTORY_LIMITS, { signals }));
  HISTORY_LIMITS.signals = 8;
  const pages = [];
  const { remote } = await serve({
    async schema({ step }) {
      for (let page = 0; page < 8; page++) await step(`page-${page}`, () => pages.push(page));
    },
  });
  const { runId, status, reason } = await remote.run(TICKET);
  expect([status, reason.code]).toEqual(['failed', 'limit-exceeded']);
  expect(reason.message).toContain('8 messages from workers');

  HISTORY_LIMITS.signals = signals;
  expect((await remote.resume(runId)).status).toBe('completed');
  expect(pages.filter((page) => page === 0)).toHaveLength(1);
});

test('a torrent of progress all reaches a listener in a few messages, and large values stay out of the history', async () => {
  const { remote } = await serve({
    async schema({ progress }) {
      for (let n = 0; n < 1000; n++) {
        progress(`${n}`);
        if (n % 5 === 0) await sleep(5);
      }
      return 'x'.repeat(1_000_000);
    },
  });
  const texts = [];
  const { runId } = await remote.run(TICKET, { onEvent: ({ text }) => text && texts.push(Number(text)) });
  const workflow = await workflowOf(runId);
  const { events } = await workflow.fetchHistory();

  expect(texts).toEqual(Array.from({ length: 1000 }, (_none, n) => n));
  expect(events.filter((event) => event.workflowExecutionSignaledEventAttributes).length).toBeLessThan(60);
  expect((await workflow.describe()).historySize).toBeLessThan(300_000);
});

test('a restart of Temporal loses neither a waiting run nor a running one', async () => {
  const work = heldWork();
  const { remote } = await serve(
    { hold: work.execute, approver },
    { digest: ({ task }) => ({ delegate: [brief(task.ticket)] }) },
  );
  const running = remote.run('hold');
  const [waiting] = await Promise.all([remote.run('approver'), work.begun()]);
  await cluster.temporal.restart();
  work.finish('done');

  expect((await remote.resume(waiting.runId, { answers: { q1: true } })).output).toEqual({ approver: true });
  expect([(await running).output, work.steps]).toEqual([{ hold: 'done' }, 1]);
});

test('a restart of PostgreSQL as a large result comes in delays the run, and repeats nothing', async () => {
  const work = heldWork();
  const { remote } = await serve({ schema: work.execute });
  const running = remote.run(TICKET);
  await work.begun();
  await cluster.postgres.restart(() => {
    work.finish('x'.repeat(100_000));
    return sleep(1500);
  });
  const { status, runId } = await running;
  const { events } = await readTrace(cluster.store, runId);

  expect([status, work.calls]).toEqual(['completed', 1]);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
});
