import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { serve as listen } from '@hono/node-server';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createActor, toPromise, waitFor } from 'xstate';
import { listRuns, SignalboxError, selectRun } from 'xstate-signalbox';
import { httpTeam, selectRun as selectHttpRun } from 'xstate-signalbox/client';
import { openShop, serve } from '../server/serve-shop.js';

function setUp(role = '', wrap = (fetch) => fetch) {
  const shop = openShop();
  const server = serve(shop.team);
  return {
    shop,
    server,
    team: httpTeam({ url: '', headers: { user: 'ann', role }, fetch: wrap(server.fetch) }),
  };
}

const isWaiting = (snapshot) => snapshot.hasTag('waiting');

async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** Ends each stream in the middle of its third piece. */
const cutStreams = (fetch) => async (url, init) => {
  const response = await fetch(url, init);
  if (!url.includes('/events') || !response.body) return response;
  let pieces = 0;
  const cut = new TransformStream({
    transform(piece, controller) {
      controller.enqueue(++pieces < 4 ? piece : piece.slice(0, 20));
      if (pieces === 4) controller.terminate();
    },
  });
  return new Response(response.body.pipeThrough(cut), response);
};

describe('a handle', () => {
  test('it starts, describes, answers, steers and cancels a run', async () => {
    const { shop, team } = setUp('manager');
    const run = await team.start('refund it', { thread: 't', metadata: 7 });
    expect(await run.outcome()).toMatchObject({ status: 'waiting', results: [], usage: { cost: 0 } });
    expect(await run.describe()).toMatchObject({ thread: 't', metadata: 7, questions: [{ id: 'q1' }] });
    await team.attach(run.runId).answer('q1', true);
    expect([(await run.outcome()).output, shop.refunds]).toEqual(['About refund it', 1]);

    const [steered, cancelled] = [await team.start('hold on'), await team.start('hold on')];
    await Promise.all([steered.steer('the other order'), cancelled.cancel()]);
    expect((await steered.outcome()).output).toBe('About the other order');
    expect((await cancelled.outcome()).status).toBe('cancelled');
  });

  test("it rejects with the server's code, and sends no option that is the server's to set", async () => {
    const { team } = setUp();
    await expect(team.attach('a/b').outcome()).rejects.toMatchObject({ code: 'run-not-found' });
    await expect(team.start(' ')).rejects.toBeInstanceOf(SignalboxError);
    await expect(team.start('my order', { context: 'key' })).rejects.toThrow(/takes no context/);
    await expect(team.start({ ticket: 'a', attachments: { rows: new Set() } })).rejects.toThrow(
      /rows is a Set/,
    );
  });

  test('it says so if the address is not a handler', async () => {
    const fetch = async () => new Response('<html>', { headers: { 'content-type': 'text/html' } });
    await expect(httpTeam({ url: '/api', fetch }).attach('a').outcome()).rejects.toThrow(
      /\/api\/runs\/a\/events/,
    );
  });

  test('its events come once each and in order, although the connection keeps breaking', async () => {
    const { server, team } = setUp('', cutStreams);
    const run = await team.start('my order');
    const seqs = (events) => events.map(({ seq }) => seq);
    expect(seqs(await collect(run.events()))).toEqual(seqs(await server.as('ann').events(run.runId)));
  });

  test('a start whose reply is lost is sent again, and is one run', async () => {
    let requests = 0;
    const { shop, team } = setUp('', (fetch) => async (url, init) => {
      const response = await fetch(url, init);
      return ++requests === 1 ? Promise.reject(new TypeError('fetch failed')) : response;
    });
    const { runId } = await team.start('my order');
    expect((await listRuns(shop.store)).runs).toMatchObject([{ runId }]);
  });

  test('over a real socket, it goes on after the connection is cut, and leaving frees the stream', async () => {
    const shop = openShop();
    const { handle } = serve(shop.team, { basePath: '/api', limits: { streams: 1 } });
    const server = listen({ fetch: handle, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}/api/`;
    const run = await httpTeam({ url, headers: async () => ({ user: 'ann' }) }).start('tell me slowly');
    for await (const { type } of run.events()) if (type === 'output.delta') break;

    const pieces = [];
    for await (const { type, text } of run.events()) {
      if (type !== 'output.delta' || pieces.push(text) > 1) continue;
      server.closeAllConnections();
      shop.goOn();
    }
    expect(pieces).toEqual(['About ', 'tell me slowly']);
  });
});

describe('the actor', () => {
  async function approve(logic) {
    const actor = createActor(logic, { input: { task: 'refund it' } });
    const heard = [];
    actor.on('*', ({ type }) => heard.push(type));
    const waiting = selectRun(await waitFor(actor.start(), isWaiting));
    actor.send({ type: 'question.answer', id: waiting.questions[0].id, answer: true });
    const waitsAfterAnswer = isWaiting(actor.getSnapshot());
    const { status, output } = await toPromise(actor);
    const outline = ({ phase, route, delegations, questions }) => ({
      phase,
      route,
      delegations: delegations.map((one) => [one.id, one.specialist, one.digest.handoff.to, one.status]),
      questions: questions.map(({ id, text, data }) => ({ id, text, data })),
    });
    const views = [waiting, selectRun(actor.getSnapshot())].map(outline);
    return { views, waitsAfterAnswer, status, output, first: heard[0], last: heard.at(-1) };
  }

  test('code that was written for team.logic sees the same, even over a breaking connection', async () => {
    expect(await approve(setUp('manager', cutStreams).team.logic)).toEqual(
      await approve(openShop().team.logic),
    );
  });

  test("an inspector's view has the digests, signals and outputs", async () => {
    const actor = createActor(setUp('inspector').team.logic, { input: { task: 'my order' } }).start();
    await toPromise(actor);
    const view = selectHttpRun(actor.getSnapshot());
    expect(view).toBe(selectRun(actor.getSnapshot()));
    expect(view).toMatchObject({
      delegations: [
        { output: 'INNER result', digest: { problemStatement: expect.stringContaining('INNER') } },
      ],
      signals: [{ type: 'signal.confidence' }],
    });
  });

  test('while it waits, it notices an answer from somebody else, and its own is refused', async () => {
    const { server, team } = setUp();
    const refusals = [];
    const onEvent = (event) =>
      event.type === 'input.refused' && refusals.push([event.questionId, event.error.code]);
    const actor = createActor(team.logic, { input: { task: 'refund it', onEvent } }).start();
    const { runId } = selectRun(await waitFor(actor, isWaiting));
    actor.send({ type: 'question.answer', id: 'q1', answer: true });
    await waitFor(actor, isWaiting);
    expect(refusals).toEqual([['q1', 'forbidden']]);
    await server.as('ann', 'manager').post(`/runs/${runId}/answers`, { id: 'q1', answer: true });
    expect((await toPromise(actor)).status).toBe('completed');
  });

  test('it resumes a run with answers, takes a correction before the run has started, and is cancelled', async () => {
    const { shop, team } = setUp('manager');
    const start = (input) => createActor(team.logic, { input }).start();
    const { runId } = await shop.team.run('which one', { scope: 'ann' });
    expect((await toPromise(start({ resume: runId, answers: { q1: 'this' } }))).status).toBe('completed');
    const steered = start({ task: 'hold on' });
    steered.send({ type: 'run.steer', text: 'the other order' });
    expect((await toPromise(steered)).output).toBe('About the other order');
    expect((await toPromise(start({ task: 'hold on', abortSignal: AbortSignal.abort() }))).status).toBe(
      'cancelled',
    );
  });

  test('stopping it leaves the run alone, and its persisted snapshot goes on with that run', async () => {
    const { shop, team } = setUp();
    const actor = createActor(team.logic, { input: { task: 'tell me slowly' } }).start();
    await waitFor(actor, (snapshot) => selectRun(snapshot).phase === 'synthesizing');
    const snapshot = JSON.parse(JSON.stringify(actor.getPersistedSnapshot()));
    actor.stop();
    shop.goOn();
    const restored = createActor(team.logic, { snapshot }).start();
    expect((await toPromise(restored)).output).toBe('About tell me slowly');
    expect([selectRun(restored.getSnapshot()).delegations.length, shop.tasks.length]).toEqual([1, 1]);
  });

  test.each([
    [{}, 'invalid-task'],
    [{ resume: 'unknown' }, 'run-not-found'],
    [{ task: 'my order', budget: { cost: 1 } }, 'invalid-options'],
  ])('with the input %j, it fails with %s', async (input, code) => {
    const actor = createActor(setUp().team.logic, { input });
    const failing = toPromise(actor);
    actor.start();
    await expect(failing).rejects.toMatchObject({ code });
    expect(selectRun(actor.getSnapshot()).delegations).toEqual([]);
  });
});

test('the client bundles for a browser in under 25 KiB beside XState, with no part of the runtime', async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL('../../../src/adapters/client/index.ts', import.meta.url))],
    bundle: true,
    minify: true,
    format: 'esm',
    external: ['xstate'],
    metafile: true,
    write: false,
  });
  const others = Object.keys(metafile.inputs).filter(
    (path) => !/adapters\/client|eventsource-parser/.test(path),
  );
  expect(others.filter((path) => !path.startsWith('src/values/'))).toEqual([]);
  expect(outputFiles[0].contents.length).toBeLessThan(25 * 1024);
});

test('following from past the last event fails at once', async () => {
  const { team } = setUp();
  const run = await team.start('refund it');
  await run.outcome();
  await expect(collect(run.events({ after: 999 }))).rejects.toMatchObject({ code: 'invalid-options' });
});

test('following gives up on streams that all stop after their opening comment', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const fetch = async () => new Response(':\n\n', { headers: { 'content-type': 'text/event-stream' } });
  const failing = collect(httpTeam({ url: '', fetch }).attach('run').events()).catch((error) => error);
  await vi.advanceTimersByTimeAsync(600_000);
  expect(await failing).toMatchObject({ code: 'connection-failed' });
});
