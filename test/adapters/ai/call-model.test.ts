import { describe, expect, test } from 'vitest';
import { createTeam, specialist } from 'xstate-signalbox';
import { modelCoordinator, modelJudge, modelSpecialist } from 'xstate-signalbox/ai';
import { providers, startModel } from './servers/start-model.js';
import { digestFor, planOf, soloTeam, TICKET, teamOf } from './teams.js';

const reader = specialist({ description: 'Reads code', execute: () => 'Two readers.' });
const lead = (options, teamOptions) =>
  createTeam({
    name: 'release',
    coordinator: modelCoordinator(options),
    specialists: { a: reader, b: reader },
    ...teamOptions,
  });
const both = planOf([digestFor('a'), digestFor('b')]);
const resultOf = async (options) => (await soloTeam(options).run(TICKET)).results[0];
const limited = (seconds) => ({ status: 429, text: 'Slow down.', headers: { 'retry-after': `${seconds}` } });

describe.each(providers)('through the %s provider', (provider) => {
  test('every kind of call streams', async () => {
    const { model, requests } = await startModel(provider, ({ schema }) => {
      if (schema?.properties.delegate) return both;
      return schema ? { json: { unmet: [], verdict: 'allow' } } : 'Hold.';
    });
    const outcome = await lead({ model, verify: true }, { policy: modelJudge({ model }) }).run(TICKET);

    expect(outcome.output).toBe('Hold.');
    expect(requests.map(({ body }) => body.stream)).toEqual(Array(6).fill(true));
  });

  test('a plan and a synthesis that break in mid-stream are sent again, and the replies stay apart', async () => {
    const { model } = await startModel(provider, [
      { text: '{"delegate": [', end: 'reset' },
      both,
      { text: 'It is safe', error: 529 },
      'It is not safe.',
    ]);
    let shown = '';
    const outcome = await lead({ model }).run(TICKET, {
      onEvent(event) {
        if (event.type === 'progress') shown += event.text;
      },
    });

    expect(outcome).toMatchObject({ status: 'completed', output: 'It is not safe.' });
    expect(shown).toBe('It is safe\n\n[The reply broke off and starts again.]\n\nIt is not safe.');
    expect(outcome.usage.totalTokens).toBeGreaterThan(220);
  });

  test('an error in mid-stream that blames the request is not sent again', async () => {
    const { model, requests } = await startModel(provider, { text: 'It is', error: 400 });

    expect((await resultOf({ model, maxRetries: 2 })).error).toEqual({
      code: 'model-failed',
      message: 'The model call failed: Something went wrong.',
    });
    expect(requests).toHaveLength(1);
  });

  test.each([
    ['an empty account', { type: 'insufficient_quota', code: 'insufficient_quota' }],
    ['a daily limit', { details: [{ quotaId: 'RequestsPerDayPerProject' }, { retryDelay: '1s' }] }],
  ])('%s is not retried', async (_, fields) => {
    const body = { type: 'error', error: { type: 'error', message: 'You exceeded your quota.', ...fields } };
    const { model, requests } = await startModel(provider, { status: 429, body });

    expect((await resultOf({ model, maxRetries: 2 })).error.message).toContain('the quota is spent');
    expect(requests).toHaveLength(1);
  });

  test.each([
    ['is rate limited', limited(60)],
    ['refuses the key', { status: 401, text: 'Wrong key.' }],
    ['breaks in mid-stream', { text: 'No read', error: 500 }],
  ])('when a model %s, its fallback answers at its own price', async (_, failure) => {
    const first = await startModel(provider, failure);
    const second = await startModel('anthropic', 'One reader.');
    const price = [
      { input: 0, output: 0 },
      { input: 10_000, output: 0 },
    ];

    expect(await resultOf({ model: [first.model, second.model], price })).toMatchObject({
      output: 'One reader.',
      usage: { cost: 1 },
    });
    expect(first.requests).toHaveLength(1);
  });
});

test('a wait that only the body names is honoured', async () => {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '3.5s' }];
  const body = { error: { message: 'You exceeded your current quota.', details } };
  const { model, requests } = await startModel('compatible', [{ status: 429, body }, 'One reader.']);

  expect(await resultOf({ model })).toMatchObject({ output: 'One reader.' });
  expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(3500);
});

test('eight specialists finish against a server that takes two requests at a time', async () => {
  let taken = [];
  const { model } = await startModel('compatible', () => {
    taken = taken.filter((at) => Date.now() - at < 500);
    if (taken.length >= 2) return limited(0.5);
    taken.push(Date.now());
    return 'None.';
  });
  const worker = modelSpecialist({ model, description: 'Reads code' });
  const specialists = Object.fromEntries(Array.from('abcdefgh', (name) => [name, worker]));

  expect((await teamOf(specialists).run(TICKET)).status).toBe('completed');
});

test('later calls go straight to the fallback while the first model is backing off', async () => {
  const first = await startModel('openai', limited(60));
  const second = await startModel('compatible', [both, 'Hold.']);

  expect((await lead({ model: [first.model, second.model] }).run(TICKET)).output).toBe('Hold.');
  expect(first.requests).toHaveLength(1);
});

test('when the fallback fails for good, the first model is waited for', async () => {
  const first = await startModel('openai', [limited(0.2), 'One reader.']);
  const second = await startModel('compatible', { status: 401, text: 'Wrong key.' });

  expect(await resultOf({ model: [first.model, second.model] })).toMatchObject({ output: 'One reader.' });
  expect(second.requests).toHaveLength(1);
});

test("a content filter's refusal is not taken to the fallback", async () => {
  const first = await startModel('openai', { text: 'I can', end: 'filter' });
  const second = await startModel('compatible', 'One reader.');

  expect((await resultOf({ model: [first.model, second.model] })).error.code).toBe('model-refused');
  expect(second.requests).toEqual([]);
});

test.each([
  [{ model: [] }, /model is an empty list/],
  [{ model: ['a', 7] }, /model\[1\] must be an AI SDK language model/],
  [{ model: ['a', 'b'], price: [{ input: 1, output: 1 }] }, /one price for each model, and model has 2/],
  [{ model: 'a', price: { input: 1, output: 1, cachedInput: -1 } }, /cachedInput must be at least 0/],
])('the options %j are refused by name', (options, message) => {
  expect(() => modelCoordinator(options)).toThrow(message);
});
