import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { startViewer } from 'xstate-signalbox/inspector';
import { fromFragment } from '../../inspector/viewer/protocol.js';
import { TICKET, teamOf, untilAborted } from '../teams.js';

async function view(store = memoryStore()) {
  const viewer = await startViewer({ store });
  onTestFinished(viewer.close);
  const { port, search } = new URL(viewer.url);
  async function call(path, options) {
    const [response] = await once(request({ host: '127.0.0.1', port, path, ...options }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const read = async (path, query = {}) =>
    JSON.parse((await call(`${path}${search}&${new URLSearchParams(query)}`)).body);
  return { viewer, store, port, search, call, read };
}

test('it lists the runs of every scope, and gives a run’s events from where the page has got to', async () => {
  const { store, read } = await view();
  const team = teamOf({ reader: () => 1 }, { store });
  await team.run('First', { runId: 'same' });
  await team.run('Second', { runId: 'same', scope: 'acme' });
  expect((await read('/api/runs')).map(({ title }) => title)).toEqual(['Second', 'First']);

  const { events } = await read('/api/run', { run: 'same', scope: 'acme' });
  expect(events[0]).toMatchObject({ type: 'run.started', ticket: 'Second' });
  expect((await read('/api/run', { run: 'same', scope: 'acme', after: events[2].seq })).events).toEqual(
    events.slice(3),
  );
});

test('it shows the latest status line, and a model’s text whole, for as long as the work runs', async () => {
  const { viewer, store, read } = await view();
  const says =
    (...pieces) =>
    (toolkit) => {
      for (const piece of pieces) toolkit.progress(piece);
      return untilAborted(toolkit);
    };
  const team = teamOf(
    { lines: says('file 1 of 2', 'file 2 of 2'), model: says('The', ' lock', 'ed', ' table') },
    { store },
  );
  const cancel = new AbortController();
  const running = team.run(TICKET, { runId: 'live', onEvent: viewer.onEvent, abortSignal: cancel.signal });
  const progress = async () =>
    (await read('/api/run', { run: 'live' })).progress.map((latest) => latest.text);

  await vi.waitFor(async () => expect(await progress()).toEqual(['file 2 of 2', 'The locked table']), 30_000);
  cancel.abort();
  await running;
  expect(await progress()).toEqual([]);
});

test('a run’s address holds any id and scope', async () => {
  const { viewer } = await view();
  const run = { runId: 'a&b=c #1/é', scope: '50% "x"' };
  expect(viewer.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{48}$/);
  expect(fromFragment(new URL(viewer.urlFor(run)).hash)).toEqual(run);
});

test.each(['/', '//', '/page.js', '/api/runs', '/api/run', '/api/chart', '/api/work', '/api/export'])(
  '%s needs the token',
  async (path) => {
    const { call } = await view();
    for (const query of ['', '?token=', `?token=${'0'.repeat(48)}`, `?token=${'%C3%A9'.repeat(48)}`])
      expect((await call(path + query)).status).toBe(403);
  },
);

test.each([
  [{ host: 'site.example' }, 403],
  [{ host: '127.0.0.1.site.example' }, 403],
  [{ origin: 'https://site.example' }, 403],
  [{ origin: 'http://127.0.0.1:1' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'localhost:9000', origin: 'http://localhost:9000' }, 200],
])('with the token and the headers %j, it answers %i', async (headers, status) => {
  const { call, search } = await view();
  expect((await call(`/api/runs${search}`, { headers })).status).toBe(status);
});

test('it only reads, serves no file but its page, and forbids the page any other origin', async () => {
  const { call, search } = await view();
  expect((await call(`/api/runs${search}`, { method: 'POST' })).status).toBe(405);
  expect((await call(`/../../package.json${search}`)).status).toBe(404);
  expect((await call(`/${search}`)).headers['content-security-policy']).toContain("default-src 'none'");
});

test('an unknown run and a failing store are told in words, and the viewer goes on', async () => {
  const { store, call, search } = await view();
  expect(await call(`/api/run${search}&run=ghost`)).toMatchObject({
    status: 404,
    body: expect.stringContaining('"ghost"'),
  });
  vi.spyOn(store.journal, 'search').mockRejectedValueOnce(new Error('The disk is gone'));
  expect(await call(`/api/runs${search}`)).toMatchObject({ status: 500, body: 'The disk is gone' });
  expect((await call(`/api/runs${search}`)).status).toBe(200);
});

test('a port in use, a bad port and a missing store are each named', async () => {
  const { store, port } = await view();
  await expect(startViewer({ store, port: Number(port) })).rejects.toMatchObject({
    code: 'port-unavailable',
    message: expect.stringContaining(`${port}: it is in use`),
  });
  await expect(startViewer({ store, port: 70_000 })).rejects.toThrow('port is past its limit');
  await expect(startViewer({})).rejects.toThrow('store must be a store');
});

test('it tells which runs are stalled, and still lists those of a store that cannot search', async () => {
  const { store, read } = await view();
  const run = { runId: 'r1', scope: '', team: 'release-check', title: TICKET, createdAt: 1 };
  const lease = await store.journal.create(run, { entries: [], events: [] });
  expect(await read('/api/runs')).toMatchObject([{ stalled: false }]);
  await store.journal.release(lease);
  expect(await read('/api/runs')).toMatchObject([{ stalled: true }]);
  expect((await read('/api/run', { run: 'r1' })).summary).toMatchObject({ stalled: true });

  store.journal.search = undefined;
  expect(await read('/api/runs')).toMatchObject([{ status: 'running' }]);
  expect((await read('/api/run', { run: 'r1' })).summary).toMatchObject({ status: 'running' });
});

test('a search reaches past the newest 500 runs, by words or by id', async () => {
  const { store, read } = await view();
  const add = (runId, ticket, createdAt) =>
    store.journal.create(
      { runId, scope: '', team: 'support', title: 'A ticket', ticket, createdAt },
      { entries: [], events: [] },
    );
  await add('oldest', 'Refund the lamp of order 77120', 0);
  for (let n = 1; n <= 500; n++) await add(`run-${n}`, 'Where is my parcel?', n);
  const found = async (text) => (await read('/api/runs', { text })).map(({ runId }) => runId);

  expect(await found('')).not.toContain('oldest');
  for (const text of ['77120 REFUND', ' oldest ']) expect(await found(text)).toEqual(['oldest']);
  expect(await found('run-500')).toEqual(['run-500']);
});

test('a store written for release 0.1 is searched by its titles, and its delegations open', async () => {
  const { journal, knowledge } = memoryStore();
  const store = {
    journal: { ...journal, search: undefined, poll: undefined, idempotent: undefined },
    knowledge,
  };
  const { read } = await view(store);
  await teamOf({ reader: () => 1 }, { store }).run(TICKET, { runId: 'r1' });
  expect(await read('/api/runs', { text: 'today release' })).toMatchObject([{ runId: 'r1' }]);
  expect(await read('/api/runs', { text: 'tomorrow' })).toEqual([]);
  expect((await read('/api/work', { run: 'r1', path: 'reader' })).states.at(-1)).toBe('done');
});

test('it stops only after a page that follows a run has read the outcome, even a slow page', async () => {
  const { viewer, store, read } = await view();
  const run = await teamOf({ reader: untilAborted }, { store }).start(TICKET);
  await read('/api/run', { run: run.runId });
  await run.cancel();
  const closing = viewer.close();
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect((await read('/api/run', { run: run.runId })).summary.status).toBe('cancelled');
  await closing;
  await expect(read('/api/runs')).rejects.toThrow();
});
