import { expect, onTestFinished, test, vi } from 'vitest';
import { memoryStore, readTrace } from 'xstate-signalbox';
import { startViewer } from 'xstate-signalbox/inspector';
import { brief, innerTeamOf, lazy, TICKET, teamOf } from '../../teams.js';
import { askingTeam } from '../sample-runs.js';

const START = { task: { ticket: TICKET }, scope: '' };

async function workbench(team, store = team.store) {
  const viewer = await startViewer({ store, team });
  onTestFinished(viewer.close);
  const { origin, search } = new URL(viewer.url);
  async function post(name, body, { query = search, headers, ...init } = {}) {
    const given = Object.entries({ origin, 'content-type': 'application/json', ...headers });
    const response = await fetch(`${origin}/api/${name}${query}`, {
      method: 'POST',
      headers: given.filter(([, value]) => value !== undefined),
      body: typeof body === 'string' ? body : JSON.stringify(body),
      ...init,
    });
    return { status: response.status, body: await (response.ok ? response.json() : response.text()) };
  }
  const read = async (name, query) => (await fetch(`${origin}/api/${name}${search}&${query}`)).json();
  return { post, read };
}

test.each([
  ['no token', START, { query: '' }, 403],
  ['no origin', START, { headers: { origin: undefined } }, 403],
  ['another origin', START, { headers: { origin: 'https://site.example' } }, 403],
  ['the type of a form', START, { headers: { 'content-type': 'text/plain' } }, 415],
  ['another method', START, { method: 'PUT' }, 405],
  ['a body that is not JSON', '{"task"', {}, 400],
  ['a field that it does not know', { ...START, maxRoute: 'deep' }, {}, 400],
  ['a scope too long to be listed', { ...START, scope: 'x'.repeat(257) }, {}, 400],
  ['an empty ticket', { task: { ticket: ' ' }, scope: '' }, {}, 400],
  [
    'a body past 16 MB',
    { task: { ticket: TICKET, attachments: { a: 'x'.repeat(2 ** 24) } }, scope: '' },
    {},
    413,
  ],
])('a write with %s is refused, and starts nothing', async (_name, body, options, status) => {
  const team = askingTeam();
  const { post } = await workbench(team);
  expect((await post('start', body, options)).status).toBe(status);
  expect(await team.store.journal.list()).toEqual([]);
  expect((await post('start', START)).status).toBe(200);
});

test('runs are kept in the viewer’s store, get the team’s context, and may have no scope', async () => {
  const store = memoryStore();
  const reader = async ({ context, ask }) => [context, await ask('go', { text: 'Go on?' })];
  const { post } = await workbench(teamOf({ reader }, { scope: 'acme', context: 'app' }), store);
  const { body: run } = await post('start', START);
  const trace = () => readTrace(store, run.runId);
  await vi.waitFor(async () => expect((await trace()).status).toBe('waiting'), 30_000);

  expect((await post('answer', { ...run, id: 'q1', answer: 'yes' })).status).toBe(200);
  await vi.waitFor(
    async () => expect((await trace()).outcome?.output).toEqual({ reader: ['app', 'yes'] }),
    30_000,
  );
  expect(await post('answer', { ...run, id: 'q1', answer: 'no' })).toMatchObject({ status: 409 });
  expect(await post('steer', { ...run, text: 'Stop' })).toMatchObject({ status: 409 });
});

test.each([
  ['answer', { id: 'q1', answer: 1 }],
  ['steer', { text: 'Stop' }],
  ['cancel'],
  ['resume'],
  ['fork'],
])('%s leaves another team’s run as it was, and names a run that is not there', async (name, fields = {}) => {
  const other = askingTeam({ name: 'other' });
  const { runId } = await other.run(TICKET);
  const before = await readTrace(other.store, runId);
  const { post } = await workbench(askingTeam(), other.store);
  expect(await post(name, { runId, scope: '', ...fields })).toEqual({
    status: 409,
    body: expect.stringContaining('"other"'),
  });
  expect((await post(name, { runId: 'ghost', scope: '', ...fields })).status).toBe(404);
  expect(await readTrace(other.store, runId)).toEqual(before);
});

test('a lazy edit is refused in a preview and as a fork', async () => {
  const team = teamOf({ reader: () => 1 });
  const request = { runId: (await team.run(TICKET)).runId, scope: '', digests: { reader: lazy('reader') } };
  const { post } = await workbench(team);
  expect((await post('preview-fork', request)).body.rejections).toMatchObject([{ code: 'echo' }]);
  expect((await post('fork', request)).status).toBe(409);
  expect(await team.store.journal.list()).toHaveLength(1);
});

test('each delegation of an id has its own calls and states, also in a nested team', async () => {
  async function scan({ step, digest, send }) {
    const isFirst = !digest.problemStatement.includes('again');
    await step(isFirst ? 'first' : 'second', () => 1);
    if (isFirst) send({ type: 'signal.confidence', level: 'low', summary: 'Unsure' });
    else throw new Error('Locked');
  }
  const inner = innerTeamOf({ scan: ({ step }) => step('nested', () => 1) });
  const plans = [[brief('scan'), brief('inner')], [brief('scan', { angle: 'Scan the views again.' })]];
  const digest = async ({ round, step }) => step(`plan-${round}`, () => ({ delegate: plans[round - 1] }));
  const team = teamOf({ scan, inner }, { digest, verify: () => ({ unmet: [] }) });
  await team.run(TICKET, { runId: 'r1' });
  const { read } = await workbench(team);
  const work = async (query) => {
    const { states, calls } = await read('work', `run=r1&${query}`);
    return [states.slice(1).join(' '), calls.map(({ name }) => name).join(' ')];
  };

  expect(await work('')).toEqual(['', 'plan-1 plan-2']);
  expect(await work('path=scan&nth=0')).toEqual(['working verifying done', 'first']);
  expect(await work('path=scan&nth=1')).toEqual(['working failed', 'second']);
  expect(await work('path=inner')).toEqual(['leading verifying done', '']);
  expect(await work('path=inner&path=scan')).toEqual(['working done', 'nested']);
});

test('something that is no team is named', async () => {
  await expect(startViewer({ store: memoryStore(), team: {} })).rejects.toMatchObject({
    code: 'invalid-team',
  });
});
