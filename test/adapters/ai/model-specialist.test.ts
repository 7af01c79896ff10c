import { setTimeout as sleep } from 'node:timers/promises';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { tool } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { providers, startModel } from './servers/start-model.js';
import { digestFor, soloTeam, TICKET, teamOf } from './teams.js';

const search = (execute = () => 'export.sql:12') =>
  tool({ inputSchema: z.object({ query: z.string() }), execute });
const searching = { calls: [['search', { query: 'legacy_total' }]] };
const outputSchema = z.object({ readers: z.int().min(0), note: z.string().optional() });
const resultOf = async (options) => (await soloTeam(options).run(TICKET)).results[0];

describe.each(providers)('through the %s provider', (provider) => {
  test('it sees its digest and the constraints but not the ticket, and its text streams', async () => {
    const { model, requests } = await startModel(provider, ['Billing reads it.']);
    const progress = [];
    const outcome = await soloTeam({ model, instructions: 'Cite files.' }).run(
      { ticket: TICKET, constraints: ['Never touch "prod"'], attachments: { secret: 'unnamed attachment' } },
      { onEvent: (event) => event.type === 'progress' && progress.push(event.text) },
    );

    expect(outcome.output).toEqual({ solo: 'Billing reads it.' });
    expect(progress).toEqual(['Billin', 'g read', 's it.']);
    expect(requests[0].system).toMatch(/Reads migrations[\s\S]*Cite files\./);
    expect(requests[0].prompt).toMatch(/Migration 0042[\s\S]*Never touch "prod"/);
    expect(JSON.stringify(requests[0].body)).not.toMatch(/ship today|unnamed attachment/);
  });

  test("one specialist's scratch work and tools never reach the next", async () => {
    const first = await startModel(provider, [{ text: 'MARKER', ...searching }, 'One reader.']);
    const second = await startModel(provider, ['Noted.']);
    const specialists = {
      a: modelSpecialist({
        model: first.model,
        description: 'Searches',
        tools: { search: search(() => 'MARKER') },
      }),
      b: modelSpecialist({ model: second.model, description: 'Writes' }),
    };
    const digest = () => ({ delegate: [digestFor('a'), digestFor('b', { inputs: ['a'] })] });
    await teamOf(specialists, { coordinator: { digest } }).run(TICKET);

    expect(first.requests[1].toolResults).toEqual(['MARKER']);
    expect(second.requests[0].prompt).toContain('One reader.');
    expect(JSON.stringify(second.requests[0].body)).not.toContain('MARKER');
    expect(Object.keys(second.requests[0].tools)).toEqual(['send_signal']);
  });

  test.each([
    ['model-step-limit', searching, 330],
    ['model-cut-off', { text: 'The readers are', end: 'length' }, 110],
    ['model-cut-off', { ...searching, end: 'length' }, 110],
    ['model-refused', { text: 'I can', end: 'filter' }, 110],
    ['model-empty', { text: '' }, 110],
    ['model-empty', '<think>Still thinking', 110],
  ])('%s is a failure that is paid for, and never a handoff', async (code, reply, totalTokens) => {
    const { model } = await startModel(provider, reply);
    const outcome = await soloTeam({ model, maxSteps: 2, tools: { search: search() } }).run(TICKET);

    expect(outcome).toMatchObject({
      status: 'failed',
      results: [{ error: { code } }],
      usage: { totalTokens },
    });
  });

  test('a stream that breaks off is sent again, and no tool is repeated', async () => {
    const execute = vi.fn(() => 'found');
    const broken = { text: 'The readers are', end: 'broken' };
    const { model } = await startModel(provider, [searching, broken, 'One reader.']);
    expect(await resultOf({ model, tools: { search: search(execute) } })).toMatchObject({
      output: 'One reader.',
    });
    expect(execute).toHaveBeenCalledOnce();
  });

  test('wrapped JSON is unwrapped, and a null for an optional field is dropped', async () => {
    const { model, requests } = await startModel(provider, [
      '<think>{"readers": 9}</think>\n```json\n{"readers": 2, "note": null}\n```',
    ]);

    expect((await resultOf({ model, outputSchema })).output).toEqual({ readers: 2 });
    expect(requests[0].system).toContain('"readers"');
  });

  test.each([
    ['{"readers": 2, "no', 'not complete JSON'],
    ['null', 'expected object'],
    ['There are two.', 'not complete JSON'],
    ['{"readers": -2}', 'readers: Too small'],
  ])('the answer %s is repaired under a response schema, with what the tools found', async (bad, fault) => {
    const { model, requests } = await startModel(provider, [
      searching,
      bad,
      { json: { readers: 2, note: null } },
    ]);
    const result = await resultOf({ model, outputSchema, tools: { search: search() } });

    expect(result).toMatchObject({ output: { readers: 2 }, usage: { totalTokens: 330 } });
    expect(requests[2].schema.required).toEqual(['readers', 'note']);
    expect(requests[2].prompt).toContain('export.sql:12');
    expect(requests[2].prompt).toContain(fault);
  });

  test('repair ends after three tries, whatever maxRetries says', async () => {
    const { model } = await startModel(provider, 'Two, I think.');
    expect(await resultOf({ model, outputSchema, maxRetries: 2 })).toMatchObject({
      error: { code: 'invalid-output' },
      usage: { totalTokens: 330 },
    });
  });

  test.each([
    [400, 1, 'model-failed'],
    [429, 3, 'model-rate-limited'],
    [503, 3, 'model-failed'],
    [529, 3, 'model-failed'],
  ])('HTTP %i is sent %i times in all, whatever maxRetries says', async (status, count, code) => {
    const { model, requests } = await startModel(provider, {
      status,
      text: 'No.',
      headers: { 'retry-after': '0' },
    });

    expect(await resultOf({ model, maxRetries: 2 })).toMatchObject({
      error: { code, message: expect.stringContaining('No.') },
    });
    expect(requests).toHaveLength(count);
  });

  test('eight calls at concurrency 2 keep two in flight, and honour Retry-After', async () => {
    let inFlight = 0;
    let most = 0;
    const { model, requests } = await startModel(provider, async () => {
      const limited = requests.length <= 2;
      most = Math.max(most, ++inFlight);
      await sleep(20);
      inFlight--;
      return limited ? { status: 429, text: 'Slow down.', headers: { 'retry-after': '3' } } : 'None.';
    });
    const worker = modelSpecialist({ model, description: 'Reads code', maxRetries: 2 });
    const specialists = Object.fromEntries(Array.from('abcdefgh', (name) => [name, worker]));
    const outcome = await teamOf(specialists, { concurrency: 2 }).run(TICKET);

    expect(outcome.status).toBe('completed');
    expect(requests).toHaveLength(10);
    expect(most).toBeLessThanOrEqual(2);
    expect(requests[2].at - requests[0].at).toBeGreaterThanOrEqual(3000);
  });

  test('cancelling closes the request in flight', async () => {
    const controller = new AbortController();
    const { model, requests } = await startModel(provider, ({ closed }) => {
      controller.abort();
      return closed;
    });
    const outcome = await soloTeam({ model }).run(TICKET, { abortSignal: controller.signal });

    await requests[0].closed;
    expect(outcome.status).toBe('cancelled');
    expect(requests).toHaveLength(1);
  });
});

test('cancelling in a back-off sends no further request', async () => {
  const limited = { status: 429, text: 'Slow down.', headers: { 'retry-after': '1' } };
  const { baseURL, requests } = await startModel('compatible', limited);
  const controller = new AbortController();
  const model = createOpenAICompatible({
    name: 'local',
    baseURL,
    async fetch(url, init) {
      const response = await fetch(url, init);
      setTimeout(() => controller.abort(), 50);
      return response;
    },
  })('test');
  const outcome = await soloTeam({ model }).run(TICKET, { abortSignal: controller.signal });
  await sleep(1200);

  expect(outcome.status).toBe('cancelled');
  expect(requests).toHaveLength(1);
});

test.each([
  ['eos', 'done'],
  ['abort', 'failed'],
])("a server's own finish reason %s leaves the work %s", async (end, status) => {
  const { model } = await startModel('compatible', [{ text: 'One reader', end }]);
  expect(await resultOf({ model })).toMatchObject({ status });
});

test('a turn that the provider paused is sent back, not taken for the answer', async () => {
  const { model, requests } = await startModel('anthropic', [
    { text: 'Searching.', end: 'pause' },
    'One reader.',
  ]);

  expect(await resultOf({ model })).toMatchObject({ output: 'One reader.' });
  expect(requests[1].body.messages.at(-1)).toMatchObject({
    role: 'assistant',
    content: [{ text: 'Searching.' }],
  });
});

test('a server that reports no usage still spends a budget', async () => {
  const { baseURL } = await startModel('compatible', searching);
  const model = createOpenAICompatible({ name: 'local', baseURL })('test');
  const outcome = await soloTeam({ model, tools: { search: search() } }).run(TICKET, {
    budget: { totalTokens: 300 },
  });

  expect(outcome.status).toBe('partial');
  expect(outcome.usage.totalTokens).toBeGreaterThanOrEqual(300);
});

test('a transform in the output schema is applied once', async () => {
  const { model } = await startModel('compatible', ['{"value": "a,b"}']);
  const result = await resultOf({ model, outputSchema: z.string().transform((text) => text.split(',')) });
  expect(result.output).toEqual(['a', 'b']);
});

test('a Standard Schema with no JSON Schema guides by its complaints', async () => {
  const validate = (value) => (value?.ok ? { value } : { issues: [{ message: 'give ok: true' }] });
  const { model, requests } = await startModel('compatible', ['{}', '{"ok": true}']);
  const result = await resultOf({
    model,
    outputSchema: { '~standard': { version: 1, vendor: 'own', validate } },
  });

  expect(result.output).toEqual({ ok: true });
  expect(requests[1].prompt).toContain('give ok: true');
});

test.each([
  [{ description: undefined }, /description is missing/],
  [{ tools: { send_signal: search() } }, /tools\.send_signal has the name/],
  [{ tools: { search: { inputSchema: z.object({}) } } }, /tools\.search must be an AI SDK tool/],
  [{ outputSchema: { type: 'object' } }, /outputSchema must be a Standard Schema/],
  [{ maxSteps: 0 }, /maxSteps must be at least 1/],
])('bad options are refused by name (%#)', (options, message) => {
  expect(() => modelSpecialist({ model: 'a', description: 'Reads code', ...options })).toThrow(message);
});

test('a model that takes no tools does work that needs none, and no other', async () => {
  const { model } = await startModel('compatible', ({ body }) =>
    body.tools ? { status: 400, text: 'gemma3:latest does not support tools' } : 'One reader.',
  );

  expect(await resultOf({ model })).toMatchObject({ output: 'One reader.' });
  expect(await resultOf({ model, tools: { search: search() } })).toMatchObject({
    error: { message: expect.stringContaining('does not support tools') },
  });
});
