import { jsonSchema, tool } from 'ai';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { providers, startModel } from './servers/start-model.js';
import { soloTeam, TICKET } from './teams.js';

const resultOf = async (options) => (await soloTeam(options).run(TICKET)).results[0];
const hearWarnings = () => vi.spyOn(process, 'emitWarning').mockImplementation(() => {});

afterEach(() => vi.restoreAllMocks());

describe.each(providers)('through the %s provider', (provider) => {
  test.each([
    ['zod', z],
    ['zod/mini', mini],
  ])('a date in a %s schema does not hide the other fields', async (_, zod) => {
    const { model, requests } = await startModel(provider, ['Soon.', '{"payee":"Acme","due":"2025-05-03"}']);
    const outputSchema = zod.object({ payee: zod.string(), due: zod.coerce.date() });

    expect((await resultOf({ model, outputSchema })).output).toEqual({
      payee: 'Acme',
      due: '2025-05-03T00:00:00.000Z',
    });
    expect(requests[0].system).toContain('"payee"');
    expect(requests[1].schema.properties.due).toEqual({ type: 'string', description: 'format: "date-time"' });
  });

  test('a tool that takes one of two shapes is shown both, and gets the one that was used', async () => {
    const by = (name) => ({ properties: { [name]: { type: 'string' } }, required: [name] });
    const inputSchema = jsonSchema({ type: 'object', oneOf: [by('sku'), by('gtin')] });
    const find = tool({ inputSchema, execute: vi.fn(() => 'In stock.') });
    const { model, requests } = await startModel(provider, [
      { calls: [['find', { sku: null, gtin: '4006' }]] },
      'Done.',
    ]);
    await resultOf({ model, tools: { find } });

    expect(Object.keys(requests[0].tools.find.properties)).toEqual(['sku', 'gtin']);
    expect(find.execute.mock.calls[0][0]).toEqual({ gtin: '4006' });
  });

  test('a tool can take a date', async () => {
    const book = tool({ inputSchema: z.object({ day: z.coerce.date() }), execute: vi.fn(() => 'Booked.') });
    const { model } = await startModel(provider, [{ calls: [['book', { day: '2025-05-03' }]] }, 'Done.']);
    await resultOf({ model, tools: { book } });

    expect(book.execute.mock.calls[0][0]).toEqual({ day: new Date('2025-05-03') });
  });

  test('a response schema that the server finds too large stays in the prompt, with a warning', async () => {
    const warn = hearWarnings();
    const refusal = { status: 400, text: 'Schema is too complex for compilation.' };
    const { model, requests } = await startModel(provider, ['Two.', refusal, '{"readers":2}']);

    expect((await resultOf({ model, outputSchema: z.object({ readers: z.int() }) })).output).toEqual({
      readers: 2,
    });
    expect(requests[2].schema).toBeUndefined();
    expect(requests[2].system).toContain('"readers"');
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('too complex'), 'SignalboxWarning');
  });
});

test('a schema that cannot describe itself warns once', async () => {
  const warn = hearWarnings();
  const { model } = await startModel('compatible', '{}');
  const outputSchema = { '~standard': { version: 1, vendor: 'own', validate: (value) => ({ value }) } };
  await resultOf({ model, outputSchema });
  await resultOf({ model, outputSchema });

  expect(warn.mock.calls).toEqual([[expect.stringContaining('has no JSON Schema'), 'SignalboxWarning']]);
});

test('the last try at valid JSON is not streamed', async () => {
  const { model, requests } = await startModel('anthropic', ({ body }) =>
    body.stream ? '{"name":1}' : '{"name":"a"}',
  );
  expect((await resultOf({ model, outputSchema: z.object({ name: z.string() }) })).output).toEqual({
    name: 'a',
  });
  expect(requests.map(({ body }) => body.stream === true)).toEqual([true, true, false]);
});
