import { describe, expect, test, vi } from 'vitest';
import { listRuns, memoryStore } from 'xstate-signalbox';
import { createHandler } from 'xstate-signalbox/server';
import { innerTeamOf, teamOf } from '../../teams.js';
import { authorize, INNER, openShop, refusalOf, serve } from './serve-shop.js';

function setUp(options) {
  const shop = openShop();
  const server = serve(shop.team, options);
  return { shop, server, ann: server.as('ann'), manager: server.as('ann', 'manager') };
}

describe('a run over HTTP', () => {
  test('it is started, followed, described and listed', async () => {
    const { ann } = setUp();
    const response = await ann.post('/runs', { task: 'my order', thread: 't', metadata: { page: 1 } });
    const { runId } = await response.json();
    expect(response.status).toBe(202);
    expect((await ann.events(runId)).at(-1).outcome).toEqual({
      runId,
      status: 'completed',
      route: 'standard',
      output: 'About my order',
      questions: [],
    });
    expect(await ann.json(`/runs/${runId}`)).toMatchObject({
      output: 'About my order',
      metadata: { page: 1 },
    });
    expect((await ann.json('/runs?thread=t&status=completed')).runs).toMatchObject([{ runId }]);
    expect((await ann.json('/runs?thread=other')).runs).toEqual([]);
  });

  test('Last-Event-ID goes on after that event, and after the last one tells an EventSource to stop', async () => {
    const { shop, ann } = setUp();
    const { runId } = await shop.team.run('my order', { scope: 'ann' });
    const events = await ann.events(runId);
    expect(await ann.events(runId, { 'last-event-id': events[2].seq })).toEqual(events.slice(3));
    expect((await ann.get(`/runs/${runId}/events`, { 'last-event-id': events.at(-1).seq })).status).toBe(204);
  });

  test('a repeated Idempotency-Key gives the same run, on any handler, within its scope', async () => {
    const { shop, server, ann } = setUp();
    const callers = [ann, ann, serve(openShop({ store: shop.store }).team).as('ann'), server.as('bob')];
    const send = async (caller) =>
      (await caller.post('/runs', { task: 'my order', thread: 't' }, { 'idempotency-key': 'k' })).json();
    const [first, ...others] = await Promise.all(callers.map(send));
    expect(others.map(({ runId }) => runId === first.runId)).toEqual([true, true, false]);
    expect((await listRuns(shop.store)).runs).toHaveLength(2);
  });

  test('only a caller who may answer a question can, and only that caller sees its data', async () => {
    const { shop, ann, manager } = setUp();
    const runId = await ann.start('refund it');
    await ann.events(runId);
    const question = { id: 'q1', kind: 'approval', text: 'Refund it?', path: ['clerk'] };
    expect((await ann.json(`/runs/${runId}`)).questions).toEqual([{ ...question, mayAnswer: false }]);
    expect((await manager.json(`/runs/${runId}`)).questions[0].data.input).toEqual({ cents: 4200 });

    const answer = (caller, body) => caller.post(`/runs/${runId}/answers`, body);
    expect(await refusalOf(answer(ann, { id: 'q1', answer: true }))).toBe('403 forbidden');
    expect(await refusalOf(answer(manager, { id: 'q2', answer: true }))).toBe('404 unknown-question');
    expect((await answer(manager, { id: 'q1', answer: true })).status).toBe(200);
    expect((await answer(manager, { id: 'q1', answer: true })).status).toBe(200);
    expect(await refusalOf(answer(manager, { id: 'q1', answer: false }))).toBe('409 already-answered');
    expect((await ann.events(runId)).at(-1).outcome.status).toBe('completed');
    expect(shop.refunds).toBe(1);
  });

  test('a mayAnswer that resolves to false is a no', async () => {
    const { shop, ann } = setUp({ authorize: () => ({ scope: 'ann', mayAnswer: async () => false }) });
    const { runId } = await shop.team.run('refund it', { scope: 'ann' });
    expect(await refusalOf(ann.post(`/runs/${runId}/answers`, { id: 'q1', answer: true }))).toBe(
      '403 forbidden',
    );
  });

  test('it is steered and cancelled', async () => {
    const { ann } = setUp();
    const [steered, cancelled] = [await ann.start('hold on'), await ann.start('hold on')];
    await ann.post(`/runs/${steered}/steer`, { text: 'the other order' });
    await ann.post(`/runs/${cancelled}/cancel`, {});
    expect((await ann.events(steered)).at(-1).outcome.output).toBe('About the other order');
    expect((await ann.events(cancelled)).at(-1).outcome.status).toBe('cancelled');
    expect(await refusalOf(ann.post(`/runs/${cancelled}/steer`, { text: 'late' }))).toBe('409 run-ended');
  });

  test('the context from authorize reaches a run that it starts, and one that it takes', async () => {
    const team = teamOf({
      clerk: async ({ ask, step, context }) => [
        await step('a', () => context),
        await ask('b', { text: '?' }),
        context,
      ],
    });
    const { as } = serve(team, {
      authorize: ({ headers }) => ({ scope: 'shop', context: headers.get('user'), mayAnswer: () => true }),
    });
    const runId = await as('ann').start('my order');
    await as('ann').events(runId);
    await as('bob').post(`/runs/${runId}/answers`, { id: 'q1', answer: null });
    expect((await as('ann').events(runId)).at(-1).outcome.output).toEqual({ clerk: ['ann', null, 'bob'] });
  });

  test.each(['/api/team', '/api/team/'])('the basePath %s comes before every route', async (basePath) => {
    const { ann } = setUp({ basePath });
    expect(await ann.json('/api/team/runs')).toEqual({ runs: [] });
    expect(await refusalOf(ann.get('/runs'))).toBe('404 not-found');
  });
});

describe('what a caller sees', () => {
  test.each(['my order', 'break it', 'refund it'])(
    'of "%s", only an inspector sees the inside',
    async (task) => {
      const { server, ann } = setUp();
      await ann.events(await ann.start(task));
      const runId = await ann.start(task);
      const read = async (caller) =>
        JSON.stringify([await caller.events(runId), await caller.json(`/runs/${runId}`)]);
      expect(await read(ann)).not.toMatch(/INNER|usage|traceparent|commandId|cents/);
      expect(await read(server.as('ann', 'inspector'))).toContain(`${INNER} digest`);
    },
  );

  test("a nested team's specialists stay hidden, and its questions do not", async () => {
    const inner = innerTeamOf({ auditor: ({ ask }) => ask('go', { text: 'Go on?' }) });
    const ann = serve(teamOf({ clerk: inner })).as('ann');
    const events = await ann.events(await ann.start('my order'));
    expect(events.flatMap(({ specialist }) => specialist ?? [])).toEqual(['clerk']);
    expect(events.at(-1).outcome.questions).toMatchObject([{ text: 'Go on?' }]);
  });

  test('a run of another scope or another team is not found on any route', async () => {
    const { shop, server, ann } = setUp();
    const runId = await ann.start('refund it');
    await ann.events(runId);
    const otherTeam = serve(openShop({ store: shop.store, name: 'other' }).team);
    for (const stranger of [server.as('bob', 'manager'), otherTeam.as('ann', 'manager')]) {
      const responses = [
        stranger.get(`/runs/${runId}`),
        stranger.get(`/runs/${runId}/events?after=2`),
        stranger.post(`/runs/${runId}/answers`, { id: 'q1', answer: true }),
        stranger.post(`/runs/${runId}/steer`, { text: 'mine' }),
        stranger.post(`/runs/${runId}/cancel`, {}),
      ];
      expect(new Set(await Promise.all(responses.map(refusalOf)))).toEqual(new Set(['404 run-not-found']));
      expect(await stranger.json('/runs?scope=ann')).toEqual({ runs: [] });
    }
  });

  test("a failure on the server is logged, and its message is not the caller's to read", async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {});
    const { shop, ann } = setUp();
    shop.store.journal.search = () => Promise.reject(new Error(`${INNER} password`));
    const throwing = setUp({ authorize: () => Promise.reject(`${INNER} session`) }).ann;
    const responses = [await ann.get('/runs'), await throwing.get('/runs')];
    expect(responses.map(({ status }) => status)).toEqual([503, 500]);
    for (const response of responses) expect(await response.text()).not.toContain(INNER);
    expect(log).toHaveBeenCalledTimes(2);
    log.mockRestore();
  });
});

describe('a refused request starts nothing', () => {
  const chat = (...parts) => ({ id: 'c', messages: [{ id: 'm', role: 'user', parts }] });
  const deep = `{"task":{"ticket":"a","attachments":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}}`;
  test.each([
    ['no user', '/runs', { task: 'a' }, { user: '' }, '401 unauthorized'],
    ['a form', '/runs', { task: 'a' }, { 'content-type': 'text/plain' }, '415 unsupported-media-type'],
    ['broken JSON', '/runs', '{"task":', {}, '400 invalid-request'],
    ['no task', '/runs', {}, {}, '400 invalid-request'],
    ['an empty task', '/runs', { task: ' ' }, {}, '400 invalid-task'],
    ['a scope', '/runs', { task: 'a', scope: 'bob' }, {}, '400 invalid-request'],
    ['a budget', '/runs', { task: 'a', budget: { cost: 9 } }, {}, '400 invalid-request'],
    ['a maxRoute', '/runs', { task: 'a', maxRoute: 'deep' }, {}, '400 invalid-request'],
    ["a route past the team's", '/runs', { task: 'a', route: 'deep' }, {}, '400 invalid-options'],
    ['a long key', '/runs', { task: 'a' }, { 'idempotency-key': 'k'.repeat(300) }, '400 invalid-request'],
    ['a large body', '/runs', { task: 'a'.repeat(300_000) }, {}, '413 limit-exceeded'],
    ['large metadata', '/runs', { task: 'a', metadata: 'a'.repeat(5000) }, {}, '413 limit-exceeded'],
    ['deep JSON', '/runs', deep, {}, '413 limit-exceeded'],
    ['no message', '/chat', { id: 'c', messages: [] }, {}, '400 invalid-request'],
    ['an empty message', '/chat', chat({ type: 'text', text: ' ' }), {}, '400 invalid-request'],
    [
      'a system message',
      '/chat',
      { id: 'c', messages: [{ role: 'system', parts: [] }] },
      {},
      '400 invalid-request',
    ],
    [
      'a URL to fetch',
      '/chat',
      chat({ type: 'file', mediaType: 'image/png', url: 'https://files.invalid/a.png' }),
      {},
      '400 invalid-request',
    ],
    [
      'a broken file',
      '/chat',
      chat({ type: 'file', mediaType: 'image/png', url: 'data:;base64,<>' }),
      {},
      '400 invalid-request',
    ],
  ])('with %s', async (_name, path, body, headers, refusal) => {
    const { team, store } = openShop({ maxRoute: 'standard' });
    const ann = serve(team, { limits: { bodyBytes: 200_000 } }).as('ann');
    expect(await refusalOf(ann.post(path, body, headers))).toBe(refusal);
    expect((await listRuns(store)).runs).toEqual([]);
  });

  test.each([undefined, '', 7])('when authorize gives the scope %j', async (scope) => {
    expect(await refusalOf(setUp({ authorize: () => ({ scope }) }).ann.get('/runs'))).toBe(
      '401 unauthorized',
    );
  });

  test('with a body that never ends, or that breaks off', async () => {
    const { server } = setUp({ limits: { bodyBytes: 1000 } });
    const headers = { user: 'ann', 'content-type': 'application/json' };
    const post = (pull) =>
      refusalOf(
        server.fetch('/runs', {
          method: 'POST',
          headers,
          body: new ReadableStream({ pull }),
          duplex: 'half',
        }),
      );
    expect(await post((body) => body.enqueue(new Uint8Array(100)))).toBe('413 limit-exceeded');
    expect(await post((body) => body.error(new Error('gone')))).toBe('400 invalid-request');
  });

  test('past the running runs of a scope, even in a burst', async () => {
    const { server, ann } = setUp({ limits: { runs: 2 } });
    const burst = await Promise.all([1, 2, 3, 4].map(() => ann.post('/runs', { task: 'hold on' })));
    expect(burst.map(({ status }) => status).sort()).toEqual([202, 202, 429, 429]);
    expect((await server.as('bob').post('/runs', { task: 'my order' })).status).toBe(202);
    for (const { runId } of (await ann.json('/runs')).runs) await ann.post(`/runs/${runId}/cancel`, {});
    expect((await ann.post('/runs', { task: 'my order' })).status).toBe(202);
  });
});

test('createHandler names what is wrong with its options or its store', () => {
  const { team } = openShop();
  expect(() => createHandler(team, {})).toThrow(/authorize must be a function/);
  expect(() => createHandler(team, { authorize, basePath: 'api' })).toThrow(/basePath must be a path/);
  const { commands: _commands, ...store } = memoryStore();
  expect(() => createHandler(openShop({ store }).team, { authorize })).toThrow(/commands/);
});

test('steering a waiting run needs room under the limit of runs, and steering a running one does not', async () => {
  const { ann } = setUp({ limits: { runs: 1 } });
  const runIds = [];
  for (const ticket of ['refund one', 'refund two']) {
    runIds.push(await ann.start(ticket));
    await ann.events(runIds.at(-1));
  }
  const steer = async (runId, text) => (await ann.post(`/runs/${runId}/steer`, { text })).status;
  const statuses = await Promise.all(runIds.map((runId) => steer(runId, 'hold on')));
  expect(statuses.toSorted()).toEqual([200, 429]);
  expect(await steer(runIds[statuses.indexOf(200)], 'my order')).toBe(200);
});

test.each(['my order', 'refund it'])('a cursor past the last event of "%s" is refused', async (ticket) => {
  const { ann } = setUp();
  const runId = await ann.start(ticket);
  const after = (await ann.events(runId)).at(-1).seq + 1;
  expect(await refusalOf(ann.get(`/runs/${runId}/events?after=${after}`))).toBe('400 invalid-options');
});

test('a cursor may be ahead of the stored events of a running run, as after progress', async () => {
  const { ann } = setUp();
  const runId = await ann.start('hold on');
  expect((await ann.get(`/runs/${runId}/events?after=999`)).status).toBe(200);
  await ann.post(`/runs/${runId}/cancel`, {});
});
