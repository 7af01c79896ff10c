import { createAnthropic } from '@ai-sdk/anthropic';
import * as sdk from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { file, specialist } from 'xstate-signalbox';
import { modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { providers, startModel } from '../servers/start-model.js';
import { digestFor, soloTeam, TICKET, teamOf } from '../teams.js';

const isSdk7 = 'isStepCount' in sdk;
const PNG = new Uint8Array([137, 80, 78, 71, 13, 10, 26, 10, 1]);
const BASE64 = Buffer.from(PNG).toString('base64');

const looking = { calls: [['look', {}]] };
const signalling = (level = 'high') => [['send_signal', { type: 'confidence', level, summary: 'Checked' }]];
const look = (execute, fields) => ({ look: sdk.tool({ inputSchema: z.object({}), execute, ...fields }) });
const resultOf = async (options, runOptions) => (await soloTeam(options).run(TICKET, runOptions)).results[0];

/** The request that follows one call of a tool. */
async function requestAfter(provider, tools, options = {}, runOptions = {}) {
  const { model, requests } = await startModel(provider, [looking, 'Over.']);
  expect(await resultOf({ model, tools, ...options }, runOptions)).toMatchObject({ output: 'Over.' });
  return requests[1];
}

async function requestWith(provider, attachments) {
  const { model, requests } = await startModel(provider, ['Over.']);
  const digest = () => ({ delegate: [digestFor('solo', { inputs: Object.keys(attachments) })] });
  const outcome = await soloTeam({ model }, { coordinator: { digest } }).run({ ticket: TICKET, attachments });
  expect(outcome.output).toEqual({ solo: 'Over.' });
  return requests[0];
}

describe.each(providers)('through the %s provider', (provider) => {
  test('values that JSON cannot hold reach the model in their nearest form', async () => {
    const row = {
      id: 2n ** 64n,
      ratio: Number.NaN,
      tags: new Set(['a']),
      by: new Map([['k', 1]]),
      raw: PNG,
      save() {},
    };
    const { toolResults } = await requestAfter(
      provider,
      look(() => Object.assign(row, { self: row })),
    );

    expect(JSON.parse(toolResults[0])).toEqual({
      id: '18446744073709551616',
      ratio: 'NaN',
      tags: ['a'],
      by: [['k', 1]],
      raw: '[9 bytes]',
      self: '[circular]',
    });
  });

  test.each([
    ['nothing', '', 'Two readers.'],
    ['an acknowledgement', 'Done.', 'Two readers.'],
    ['a remark about the signal', 'I have sent the signal.', 'Two readers.\n\nI have sent the signal.'],
    ['a new answer', 'Three readers.', 'Three readers.'],
  ])('a deliverable beside a signal is kept as needed when %s follows', async (_, text, output) => {
    const { model } = await startModel(provider, [{ text: 'Two readers.', calls: signalling() }, { text }]);
    expect(await resultOf({ model })).toMatchObject({ output });
  });

  test('a model that says nothing after a tool result is asked to go on', async () => {
    const { model } = await startModel(provider, [looking, { text: '' }, 'Over.']);
    expect(await resultOf({ model, tools: look(() => 1) })).toMatchObject({ output: 'Over.' });
  });

  test.each([
    ['a file', file(PNG, { mediaType: 'image/png', filename: 'receipt.png' })],
    ['a data: URL', `data:image/png;base64,${BASE64}`],
    ['a file inside another value', { pages: [file(PNG, { mediaType: 'image/png' })] }],
  ])('%s is sent as an image, and its input names it', async (_, receipt) => {
    const { body, prompt } = await requestWith(provider, { receipt });

    expect(JSON.stringify(body)).toMatch(/"type":"(image|image_url|input_image)"/);
    expect(JSON.stringify(body)).toContain(BASE64);
    expect(prompt).not.toContain(BASE64);
    expect(prompt).toMatch(/<data input="receipt">\n.*Attached file 1: .*image\/png/);
  });

  test('a text file of a type that the provider does not take is quoted', async () => {
    const { prompt } = await requestWith(provider, { rows: 'data:application/json,%7B%22caf%C3%A9%22:1%7D' });
    expect(prompt).toContain('{"café":1}');
  });

  test('a second pass is told what the first one did', async () => {
    const { model, requests } = await startModel(provider, [
      { calls: [...looking.calls, ...signalling('low')] },
      'Unsure.',
      'Sure.',
    ]);
    const digest = ({ round }) => ({
      delegate: [{ ...digestFor('solo'), decisions: [`Check the ledger export in pass ${round}`] }],
    });
    await soloTeam({ model, tools: look(() => 'Refund re_81 made.') }, { coordinator: { digest } }).run(
      TICKET,
    );

    expect(requests[0].prompt).not.toContain('Already done');
    expect(requests[2].prompt).toMatch(/Already done.*\n<data action="look">\n.*Refund re_81 made/);
  });
});

test('a signal heard during a tool call does not follow the tool message directly', async () => {
  const { model, requests } = await startModel('compatible', [looking, 'Over.']);
  const [began, routed] = [vi.fn(), vi.fn()];
  const tools = look(() => vi.waitUntil(() => began() ?? routed.mock.calls.length, { timeout: 30_000 }));
  const execute = async ({ send }) => {
    await vi.waitUntil(() => began.mock.calls.length, { timeout: 30_000 });
    send({ type: 'signal.attention', to: 'solo', summary: 'The export moved' });
  };
  await teamOf({
    solo: modelSpecialist({ model, description: 'Reads', tools }),
    scout: specialist({ description: 'Scouts', execute }),
  }).run(TICKET, { onEvent: (event) => event.type === 'signal.routed' && routed() });

  const { body, prompt } = requests[1];
  expect(body.messages.map(({ role }) => role).join(' ')).toBe('system user assistant tool assistant user');
  expect(prompt).toContain('The export moved');
});

test('a tool can read the messages that led to its call, also after the run has ended', async () => {
  const execute = vi.fn(() => 1);
  const { model } = await startModel('compatible', [looking, looking, 'Over.']);
  await resultOf({ model, tools: look(execute) });

  const roles = execute.mock.calls.map(([, { messages }]) => messages.map(({ role }) => role).join(' '));
  expect(roles).toEqual(['user', 'user assistant tool']);
});

test('JSON written beside a signal needs no repair', async () => {
  const { model } = await startModel('compatible', [
    { text: '{"readers":2}', calls: signalling() },
    'That is all.',
  ]);
  const result = await resultOf({ model, outputSchema: z.object({ readers: z.int() }) });
  expect(result.output).toEqual({ readers: 2 });
});

test('a result that is too large to store keeps its start, and is not an error', async () => {
  const { toolResults } = await requestAfter(
    'compatible',
    look(() => 'é'.repeat(3_000_000)),
  );
  expect(toolResults[0]).toMatch(/^\[The tool ran, but the end .*\]\néééé/);
});

test('the model is told that a tool ran when only its toModelOutput failed', async () => {
  const toModelOutput = () => Promise.reject(new Error('No template.'));
  const { toolResults } = await requestAfter(
    'compatible',
    look(() => 'secret', { toModelOutput }),
  );

  expect(toolResults[0]).toMatch(/The tool ran.*No template/);
  expect(toolResults[0]).not.toContain('secret');
});

test('a file that a tool returns is sent as an image', async () => {
  const { body } = await requestAfter(
    'anthropic',
    look(() => file(PNG, { mediaType: 'image/png' })),
  );
  expect(body.messages.at(-1).content[0].content[1]).toMatchObject({
    type: 'image',
    source: { data: BASE64 },
  });
});

describe("with a provider's web search", () => {
  const url = 'https://example.test/notes';
  const tools = { web_search: createAnthropic({ apiKey: 'not-a-key' }).tools.webSearch_20250305({}) };
  const searched = (encrypted_content = 'E') => [
    { type: 'text', text: "I'll search for it." },
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: '4.2' } },
    {
      type: 'web_search_tool_result',
      tool_use_id: 'srvtoolu_1',
      content: [{ type: 'web_search_result', url, title: 'Notes', encrypted_content, page_age: null }],
    },
  ];

  test('the output has no narration, and the search and its sources are actions', async () => {
    const { model } = await startModel('anthropic', [{ native: searched(), text: 'It drops the column.' }]);

    expect(await resultOf({ model, tools })).toMatchObject({
      output: 'It drops the column.',
      actions: [
        { name: 'web_search', input: { query: '4.2' } },
        { name: 'sources', output: [{ url, title: 'Notes' }] },
      ],
    });
  });

  test('an answer that spends the budget is kept with its sources', async () => {
    const { model } = await startModel('anthropic', [{ native: searched(), text: 'It drops the column.' }]);
    const result = await resultOf({ model, tools }, { budget: { totalTokens: 50 } });

    expect(result).toMatchObject({ output: 'It drops the column.', actions: [{}, { name: 'sources' }] });
  });

  test.each([
    ['an answer', (native) => [{ native, text: 'Over.' }]],
    ['a tool call', (native) => [{ native, ...looking }, 'Over.']],
  ])('a result that is too large to store does not fail %s beside it', async (_, toScript) => {
    const { model } = await startModel('anthropic', toScript(searched('E'.repeat(5_000_000))));
    expect(await resultOf({ model, tools: { ...tools, ...look(() => 1) } })).toMatchObject({
      output: 'Over.',
    });
  });
});

test("OpenAI's commentary is left out of the output", async () => {
  const content = [{ type: 'output_text', text: 'Let me think.', annotations: [] }];
  const commentary = { type: 'message', id: 'msg_0', role: 'assistant', phase: 'commentary', content };
  const { model } = await startModel('openai', [{ native: [commentary], text: 'Two readers.' }]);

  expect(await resultOf({ model })).toMatchObject({ output: 'Two readers.' });
});

describe('a tool in the style of AI SDK 7', () => {
  const contextSchema = z.object({ tenant: z.string(), region: z.string().default('eu') });

  test.each([
    ["the run's context", {}, { context: { tenant: 'acme' } }],
    ['toolsContext', { toolsContext: { look: { tenant: 'acme' } } }, { context: 'other' }],
  ])('gets %s, parsed, in its description, hooks and execute', async (_, options, runOptions) => {
    const onInputAvailable = vi.fn();
    const description = ({ context }) => `Orders of ${context.tenant}`;
    const tools = look((_input, { context }) => context, { contextSchema, description, onInputAvailable });
    const { body, toolResults } = await requestAfter('anthropic', tools, options, runOptions);

    const context = { tenant: 'acme', region: 'eu' };
    expect(body.tools[0].description).toBe('Orders of acme');
    expect(onInputAvailable).toHaveBeenCalledWith(expect.objectContaining({ context }));
    expect(JSON.parse(toolResults[0])).toEqual(context);
  });

  test('does not run with a context that does not fit', async () => {
    const execute = vi.fn();
    const { model } = await startModel('anthropic', [looking]);
    const { error } = await resultOf({ model, tools: look(execute, { contextSchema }) }, { context: {} });

    expect(error.message).toMatch(/tools\.look\.contextSchema: tenant/);
    expect(execute).not.toHaveBeenCalled();
  });

  test.runIf(isSdk7).each([
    [{ type: 'data', data: PNG }, { data: BASE64 }],
    [{ type: 'url', url: new URL('https://example.test/a.png') }, { url: 'https://example.test/a.png' }],
  ])('can return an image (%#)', async (data, source) => {
    const toModelOutput = () => ({
      type: 'content',
      value: [{ type: 'file', mediaType: 'image/png', data }],
    });
    const { body } = await requestAfter(
      'anthropic',
      look(() => 1, { toModelOutput }),
    );

    expect(body.messages.at(-1).content[0].content).toMatchObject([{ type: 'image', source }]);
  });
});
