import { createOpenAI } from '@ai-sdk/openai';
import { tool } from 'ai';
import { expect, test, vi } from 'vitest';
import { exportRun } from 'xstate-signalbox';
import { replayRun } from 'xstate-signalbox/testing';
import * as z from 'zod';
import { startModel } from '../adapters/ai/servers/start-model.js';
import { soloTeam } from '../adapters/ai/teams.js';
import { brief, innerTeamOf, lazy, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const recordingOf = async (team, { runId }) => JSON.parse(JSON.stringify(await exportRun(team.store, runId)));
const record = async (team, options) => recordingOf(team, await team.run(TICKET, options));
const never = () => {
  throw new Error('This must not be called.');
};
const refund =
  (cents, pay) =>
  async ({ step, spend }) => {
    spend({ inputTokens: 10 });
    return step('refund', () => spend({ cost: 1 }) ?? pay(cents), { input: { cents } });
  };
const signal = (given) => (args) => {
  args.send({ summary: 'Look.', ...given });
  return untilAborted(args);
};
const asks = ({ ask }) => ask('sure', { text: 'Refund?' });
const inRounds = ({ round }) => ({ delegate: [brief('a', { angle: `Pass ${round}.` })] });

test.each([
  [
    'a chain and a nested team',
    { a: refund(5, () => 'paid'), b: innerTeamOf({ c: () => 1 }) },
    { digest: () => ({ delegate: [brief('a'), brief('b', { inputs: ['a'] })] }) },
  ],
  ['a failure', { a: never, b: () => 1 }, { synthesize: () => 'Half.' }],
  [
    'a second pass',
    { a: () => 1 },
    {
      digest: inRounds,
      verify: ({ digest }) => ({ unmet: digest.problemStatement.endsWith('1.') ? ['x'] : [] }),
    },
  ],
  [
    'a refused digest',
    { a: () => 1 },
    { digest: ({ rejections }) => ({ delegate: [rejections.length ? brief('a') : lazy('a')] }) },
  ],
  ['a direct answer', { a: never }, { digest: () => ({ answer: 'Yes.' }) }],
  ['a coordinator that throws', { a: () => 1 }, { synthesize: never }],
  [
    'an escalation',
    {
      a: () => 1,
      b: (args) => tick().then(() => signal({ type: 'signal.escalation', reason: 'unsafe' })(args)),
      c: untilAborted,
    },
    {},
  ],
  ['a blocker', { a: signal({ type: 'signal.confidence', level: 'blocker' }) }, { digest: inRounds }],
  [
    'a decided conflict',
    { a: ({ send }) => send({ type: 'signal.conflict', summary: 'No.', evidence: ['x'] }) },
    { arbitrate: () => ({ decision: 'Yes.' }) },
  ],
  [
    'a denied output',
    { a: () => 1 },
    { policy: ({ type }) => ({ verdict: type === 'output' ? 'deny' : 'allow' }) },
  ],
  ['a spent time budget', { a: () => 1, b: untilAborted }, { budget: { timeMs: 1500 } }],
  ['an open question', { a: asks, b: () => 1 }, {}],
])('with nothing real, a run with %s has the same outcome and calls nothing', async (_, members, options) => {
  const team = teamOf(members, options);
  const recorded = await team.run(TICKET);
  const silent = Object.fromEntries(
    Object.keys(options)
      .filter((name) => name !== 'budget')
      .map((name) => [name, vi.fn()]),
  );
  const stubs = Object.fromEntries(
    Object.entries(members).map(([name, member]) => [
      name,
      member.asSpecialist ? innerTeamOf({ c: never }, { digest: never }) : never,
    ]),
  );
  const { outcome, changes } = await replayRun(teamOf(stubs, silent), await recordingOf(team, recorded));
  expect(outcome).toEqual(recorded);
  expect(changes).toEqual([]);
  for (const spy of Object.values(silent)) expect(spy).not.toHaveBeenCalled();
});

test('a correction and a cancellation come at their recorded places', async () => {
  const started = vi.fn(untilAborted);
  const team = teamOf({ a: started }, { digest: inRounds });
  const run = await team.start(TICKET);
  await vi.waitFor(() => expect(started).toHaveBeenCalledTimes(1), { timeout: 30_000 });
  await run.steer('Only 4.2.1');
  await vi.waitFor(() => expect(started).toHaveBeenCalledTimes(2), { timeout: 30_000 });
  await run.cancel();
  expect((await replayRun(team, await recordingOf(team, run))).outcome).toEqual(await run.outcome());
  expect(started).toHaveBeenCalledTimes(2);
});

test("a real specialist's action is answered from the recording, and the team's store is not written to", async () => {
  const pay = vi.fn(() => 'paid');
  const onEvent = vi.fn();
  const team = teamOf({ a: refund(5, pay) }, { onEvent });
  const recording = await record(team);
  const create = vi.spyOn(team.store.journal, 'create');
  onEvent.mockClear();
  const { outcome, changes } = await replayRun(team, recording, { real: ['a', 'digest'] });
  expect([outcome.output, changes]).toEqual([{ a: 'paid' }, []]);
  expect([pay, create, onEvent].map((spy) => spy.mock.calls.length)).toEqual([1, 0, 0]);
});

test('an action with other input fails the replay, though its error is caught, unless the replay is live', async () => {
  const long = 'x'.repeat(2000);
  const recording = await record(teamOf({ a: refund(`${long}5`, () => 'paid') }));
  const pay = vi.fn(() => 'paid twice');
  const changed = teamOf({ a: (args) => refund(`${long}10`, pay)(args).catch(() => 'ignored') });
  await expect(replayRun(changed, recording, { real: ['a'] })).rejects.toMatchObject({
    code: 'unrecorded-action',
  });
  expect(pay).not.toHaveBeenCalled();

  const { changes } = await replayRun(changed, recording, { real: ['a'], live: true });
  expect(changes).toEqual([
    { id: 'a', path: ['a'], specialist: 'a', output: { before: 'paid', after: 'paid twice' } },
  ]);
});

test("with verify real, the stored digest's criteria judge a new specialist", async () => {
  const verify = ({ digest, output }) => ({ unmet: output === 'good' ? [] : digest.acceptanceCriteria });
  const recording = await record(teamOf({ a: () => 'good', b: () => 'good' }, { verify }));
  const cheaper = ({ spend }) => spend({ cost: 0.5 }) ?? 'bad';
  const team = teamOf({ a: cheaper, b: never }, { verify, digest: never });
  const { outcome, changes } = await replayRun(team, recording, { real: ['a', 'verify'] });
  expect(outcome.status).toBe('partial');
  expect(changes).toMatchObject([
    {
      id: 'a',
      unmet: { after: brief('a').acceptanceCriteria },
      cost: { before: { cost: 0 }, after: { cost: 0.5 } },
    },
  ]);
});

test('a criterion that is newly unmet is worse, though a later pass meets it', async () => {
  const verify = ({ output }) => ({ unmet: output === 'good' ? [] : ['Is good'] });
  const recording = await record(teamOf({ a: () => 'good' }, { verify, digest: inRounds }));
  const a = vi.fn(() => 'good').mockReturnValueOnce('bad');
  const { outcome, worse } = await replayRun(teamOf({ a }, { verify, digest: inRounds }), recording, {
    real: 'all',
  });
  expect([outcome.status, worse]).toEqual(['completed', ['"a" no longer meets: Is good']]);
});

test('a real digest shows as a changed digest, and work that the recording lacks fails', async () => {
  const recording = await record(teamOf({ a: () => 1 }));
  const team = teamOf(
    { a: never, b: never },
    { digest: () => ({ delegate: [brief('a', { angle: 'New.' }), brief('b')] }) },
  );
  const { outcome, changes } = await replayRun(team, recording, { real: ['digest'] });
  expect(changes[0].digest.after.problemStatement).toContain('New.');
  expect(outcome.results.map(({ output, error }) => output ?? error.code)).toEqual([1, 'not-recorded']);
});

test('a real specialist hears recorded signals, and gets the recorded answer only for the same question', async () => {
  const a = ({ send }) => send({ type: 'signal.attention', to: 'b', summary: 'Look.' });
  const b =
    (text) =>
    async ({ inbox, ask }) => [(await inbox.wait(30_000))[0].summary, await ask('sure', { text })];
  const team = teamOf({ a, b: b('Refund 5?') });
  const { runId } = await team.run(TICKET);
  const recording = await recordingOf(team, await team.resume(runId, { answers: { q1: true } }));
  expect((await replayRun(team, recording, { real: ['b'] })).outcome.output.b).toEqual(['Look.', true]);
  expect(
    (await replayRun(teamOf({ a, b: b('Refund 50?') }), recording, { real: ['b'] })).outcome.status,
  ).toBe('waiting');
});

test('a real model is called, and its approved tool is not run again', async () => {
  const execute = vi.fn(() => 'paid');
  const { model, requests } = await startModel('compatible', ({ toolResults }) =>
    toolResults.length === 0 ? { calls: [['pay', { cents: 5 }]] } : `It says ${toolResults[0]}.`,
  );
  const team = soloTeam({
    model,
    tools: { pay: tool({ inputSchema: z.object({ cents: z.int() }), needsApproval: true, execute }) },
  });
  const { runId } = await team.run(TICKET);
  const recording = await recordingOf(team, await team.resume(runId, { answers: { q1: true } }));
  const { outcome } = await replayRun(team, recording, { real: ['solo'] });
  expect([outcome.output, requests.length, execute.mock.calls.length]).toEqual([
    { solo: 'It says paid.' },
    4,
    1,
  ]);
});

test("an exported fork keeps its edit, and a real specialist that it reused runs on its origin's actions", async () => {
  const pay = vi.fn(() => 'paid');
  const b = ({ digest }) => digest.problemStatement.slice(-7);
  const team = teamOf({ a: refund(5, pay), b });
  const { runId } = await team.run(TICKET);
  const fork = await (await team.fork(runId, { digests: { b: brief('b', { angle: 'Edited.' }) } })).outcome();
  const recording = await recordingOf(team, fork);
  expect((await replayRun(team, recording, { real: ['b', 'digest'] })).outcome).toEqual(fork);

  const shouting = teamOf({ a: async (args) => (await refund(5, pay)(args)).toUpperCase(), b });
  const { changes } = await replayRun(shouting, recording, { real: ['a'] });
  expect(changes).toMatchObject([{ id: 'a', output: { before: 'paid', after: 'PAID' } }]);
  expect(pay).toHaveBeenCalledOnce();
  await expect(replayRun(team, { ...recording, origin: undefined }, { real: ['a'] })).rejects.toThrow(
    'cannot be real',
  );
});

test('a regression in an exported fork is not hidden by a new plan', async () => {
  const options = {
    verify: ({ output }) => ({ unmet: output === 'bad' ? ['Is good'] : [] }),
    digest: vi.fn(inRounds),
  };
  const team = teamOf({ a: () => 'good' }, options);
  const fork = await team.fork((await team.run(TICKET)).runId, { redo: ['a'] });
  const recording = await recordingOf(team, await fork.outcome());
  const { outcome } = await replayRun(teamOf({ a: () => 'bad' }, options), recording, { real: 'all' });
  expect(outcome.status).toBe('partial');
  expect(options.digest).toHaveBeenCalledOnce();
});

test('an unknown name, another team and a damaged recording are refused', async () => {
  const team = teamOf({ a: () => 1 });
  const recording = await record(team);
  await expect(replayRun(team, recording, { real: ['z'] })).rejects.toThrow(
    /nothing is named "z".*policy, a/,
  );
  await expect(replayRun(teamOf({}, { name: 'other' }), recording)).rejects.toMatchObject({
    code: 'wrong-team',
  });
  await expect(replayRun(team, { ...recording, entries: [] })).rejects.toMatchObject({
    code: 'invalid-recording',
  });
});

test("an approved tool that the model's provider runs is not approved again", async () => {
  const call = { server_label: 'billing', name: 'refund', arguments: '{"order":1142}' };
  const approves = ({ body }) => body.input.some(({ type }) => type === 'mcp_approval_response');
  const { model, requests, baseURL } = await startModel('openai', (request) =>
    approves(request) ? 'Refunded.' : { native: [{ type: 'mcp_approval_request', id: 'mcpr_1', ...call }] },
  );
  const mcp = createOpenAI({ apiKey: 'not-a-key' }).tools.mcp({
    serverLabel: 'billing',
    serverUrl: baseURL,
    requireApproval: 'always',
  });
  const team = soloTeam({ model, tools: { mcp } });
  const { runId } = await team.run(TICKET);
  const recording = await recordingOf(team, await team.resume(runId, { answers: { q1: true } }));
  await expect(replayRun(team, recording, { real: ['solo'] })).rejects.toMatchObject({
    code: 'unrecorded-action',
  });
  expect(requests.filter(approves)).toHaveLength(1);
});

test('a real nested team runs under a recorded policy', async () => {
  const team = teamOf({ inner: innerTeamOf({ c: () => 1 }) }, { policy: () => ({ verdict: 'allow' }) });
  expect((await replayRun(team, await record(team), { real: ['inner'] })).outcome.status).toBe('completed');
});

test('an action that threw or timed out does so again, and one that is repeated is a change', async () => {
  const missing = () => Promise.reject(Object.assign(new Error('No file.'), { code: 'ENOENT' }));
  const a = ({ step }) => step('read', missing).catch(({ code }) => code);
  const b = { timeoutMs: 1000, execute: (args) => args.step('hang', () => untilAborted(args)) };
  const c =
    (keys) =>
    ({ step }) =>
      Promise.all(keys.map((key) => step(key, () => 1, { name: 'refund' }))).then(() => 1);
  const recording = await record(teamOf({ a, b, c: c(['one']) }));
  const { changes } = await replayRun(teamOf({ a, b, c: c(['one', 'two']) }), recording, {
    real: ['a', 'b', 'c'],
  });
  expect(changes).toEqual([
    {
      id: 'c',
      path: ['c'],
      specialist: 'c',
      actions: { before: [{ name: 'refund' }], after: [{ name: 'refund' }, { name: 'refund' }] },
    },
  ]);
});
