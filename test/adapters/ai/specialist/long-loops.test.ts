import { tool } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { providers, startModel } from '../servers/start-model.js';
import { digestFor, soloTeam, TICKET } from '../teams.js';

const TOO_LONG = { status: 400, text: 'prompt is too long for the maximum context length' };
const TASK = { ticket: TICKET, constraints: ['Never touch prod'] };

const pageTool = (execute, fields) => ({
  page: tool({ inputSchema: z.object({ n: z.int() }), execute, ...fields }),
});
const paging = (n) => ({ calls: [['page', { n }]] });
const sizeOf = ({ body }) => JSON.stringify(body).length;
const markIn = (text) => JSON.parse(/call read_more (\{.*\})\]/.exec(text)?.[1] ?? 'null');
const hasTools = ({ tools }) => Object.keys(tools).length > 0;

/** A model that refuses a request past `maxChars`, and otherwise makes `turns` calls and then answers. */
function withWindow(maxChars, turns, toReply = paging) {
  let taken = 0;
  return (request) => {
    if (sizeOf(request) > maxChars) return TOO_LONG;
    return ++taken > turns ? 'Over.' : toReply(taken);
  };
}

describe.each(providers)('through the %s provider', (provider) => {
  test('a huge result is cut with a mark, and the model reads the rest without running the tool again', async () => {
    const whole = Array.from({ length: 20_000 }, (_, index) => `${index}🚂`).join('');
    const execute = vi.fn(() => whole);
    const { model, requests } = await startModel(provider, ({ toolResults }) => {
      if (toolResults.length === 0) return paging(1);
      const mark = markIn(toolResults.at(-1));
      return mark ? { calls: [['read_more', mark]] } : 'Over.';
    });
    await soloTeam({ model, tools: pageTool(execute) }).run(TICKET);

    const pages = requests.at(-1).toolResults;
    expect(pages).toHaveLength(3);
    expect(pages.map((page) => page.replace(/\n\[cut: .*\]$/, '')).join('')).toBe(whole);
    expect(execute).toHaveBeenCalledOnce();
    expect(requests.map(({ tools }) => 'read_more' in tools)).toEqual([false, true, true, true]);
  });

  test.each([
    ["the provider's error", undefined],
    ['contextWindow', 32_000],
  ])('old results give way to %s, and the digest and constraints stay', async (_, contextWindow) => {
    const { model, requests } = await startModel(provider, withWindow(128_000, 12));
    const tools = pageTool(({ n }) => `page ${n} `.padEnd(20_000, 'word '));
    const outcome = await soloTeam({ model, tools, contextWindow }).run(TASK);

    const { prompt, toolResults } = requests.at(-1);
    expect(outcome.output).toEqual({ solo: 'Over.' });
    expect(prompt).toMatch(/Migration 0042[\s\S]*Never touch prod/);
    expect(toolResults[0]).toMatch(/^\[cut: /);
    expect(toolResults[11]).toHaveLength(20_000);
    expect(requests.filter((request) => sizeOf(request) > 128_000)).toHaveLength(contextWindow ? 0 : 1);
  });

  test('a model that repeats a call gets a last turn without tools, and low confidence', async () => {
    const execute = vi.fn(() => []);
    const { model } = await startModel(provider, (request) =>
      hasTools(request) ? paging(1) : 'Nothing found.',
    );
    const { results } = await soloTeam({ model, tools: pageTool(execute) }).run(TICKET, {
      route: 'fast',
      maxRoute: 'fast',
    });

    expect(results[0]).toMatchObject({ status: 'done', output: 'Nothing found.', confidence: 'low' });
    expect(results[0].actions).toHaveLength(5);
  });

  test('a model at maxSteps gets a last turn without tools, and low confidence', async () => {
    const { model, requests } = await startModel(provider, (request) =>
      hasTools(request) ? paging(request.toolResults.length) : '{"pages": 2}',
    );
    const outputSchema = z.object({ pages: z.int() });
    const { results } = await soloTeam({
      model,
      maxSteps: 3,
      outputSchema,
      tools: pageTool(({ n }) => n),
    }).run(TICKET);

    expect(results[0]).toMatchObject({ output: { pages: 2 }, confidence: 'low' });
    expect(requests[3].toolResults).toEqual(['0', '1', expect.stringContaining('did not run')]);
    expect(requests[3].prompt).toContain('no more tools');
  });
});

test('a model that alternates between two calls is stopped too', async () => {
  const { model } = await startModel('compatible', (request) =>
    hasTools(request) ? paging(request.toolResults.length % 2) : 'Nothing found.',
  );
  const { results } = await soloTeam({ model, tools: pageTool(({ n }) => n) }).run(TICKET);

  expect(results[0].actions).toHaveLength(6);
});

test('a higher maxSteps lets a model poll for longer', async () => {
  const { model } = await startModel('compatible', ({ toolResults }) =>
    toolResults.at(-1) === 'ready' ? 'Over.' : paging(1),
  );
  let count = 0;
  const tools = pageTool(() => (++count < 10 ? 'pending' : 'ready'));
  const { results } = await soloTeam({ model, tools, maxSteps: 50 }).run(TICKET);

  expect(results).toMatchObject([{ output: 'Over.' }]);
  expect(count).toBe(10);
});

test('a repeated call whose result changes is progress', async () => {
  const { model } = await startModel(
    'compatible',
    withWindow(Number.POSITIVE_INFINITY, 10, () => paging(1)),
  );
  let count = 0;
  const [result] = (await soloTeam({ model, tools: pageTool(() => ++count) }).run(TICKET)).results;

  expect(result.actions).toHaveLength(10);
  expect(result.confidence).toBeUndefined();
});

test('a small window fits one result that is larger than all of it', async () => {
  const { model } = await startModel('compatible', withWindow(8000, 3));
  const outcome = await soloTeam({ model, tools: pageTool(() => 'word '.repeat(120_000)) }).run(TICKET);

  expect(outcome.output).toEqual({ solo: 'Over.' });
});

test('old turns give way when the calls themselves are large, and the model still knows of them', async () => {
  const writing = (n) => ({ calls: [['page', { n, body: 'word '.repeat(2000) }]] });
  const { model, requests } = await startModel('compatible', withWindow(60_000, 15, writing));
  const outcome = await soloTeam({ model, tools: pageTool(() => 'Written.') }).run(TASK);

  expect(outcome.output).toEqual({ solo: 'Over.' });
  expect(requests.at(-1).prompt).toMatch(
    /Never touch prod[\s\S]*<data call="page" id="result 1.1">\n\{"n":1,/,
  );
});

describe('one refund before many searches', () => {
  const refund = tool({ inputSchema: z.object({ order: z.int() }), execute: () => 'Refund re_81 made.' });
  const tools = { refund, ...pageTool(() => 'Nothing here.') };
  const refunding = { calls: [['refund', { order: 1142 }]] };
  const searching = (from, count) => ({
    calls: Array.from({ length: count }, (_, index) => ['page', { n: from + index }]),
  });

  test('is still listed when old turns give way', async () => {
    const turns = [1, 2, 3, 4, 5].map((turn) => searching(turn * 100, 20));
    const { model, requests } = await startModel('compatible', [refunding, ...turns, 'Over.']);
    await soloTeam({ model, tools, contextWindow: 3000 }).run(TASK);

    expect(requests.at(-1).prompt).toMatch(/<data call="refund"[\s\S]*\[cut: \d+ more\]/);
  });

  test('is still told to a second pass', async () => {
    const { model, requests } = await startModel('compatible', [refunding, searching(0, 150), 'A.', 'B.']);
    const digest = ({ round }) => ({
      delegate: [{ ...digestFor('solo'), decisions: [`Check the ledger export in pass ${round}`] }],
      next: round === 1 ? 'digest' : 'synthesize',
    });
    await soloTeam({ model, tools }, { coordinator: { digest } }).run(TASK);

    expect(requests[3].prompt).toMatch(/Refund re_81 made[\s\S]*\[cut: \d+ more\]/);
  });
});

test('an input that is larger than the window is cut, and can be read on', async () => {
  const { model, requests } = await startModel('compatible', (request) => {
    if (sizeOf(request) > 40_000) return TOO_LONG;
    return request.toolResults[0]
      ? 'Over.'
      : { calls: [['read_more', { ...markIn(request.prompt), offset: 200_000 }]] };
  });
  const digest = () => ({ delegate: [digestFor('solo', { inputs: ['log'] })] });
  const attachments = { log: `${'word '.repeat(40_000)}THE END` };
  await soloTeam({ model }, { coordinator: { digest } }).run({ ...TASK, attachments });

  expect(requests.at(-1).toolResults).toEqual(['THE END']);
  expect(requests.at(-1).prompt).toContain('Never touch prod');
});

test('an image that the provider sends as text gives way, and the text beside it stays', async () => {
  const { model, requests } = await startModel('compatible', withWindow(100_000, 1));
  const image = { type: 'image-data', mediaType: 'image/png', data: 'A'.repeat(400_000) };
  const toModelOutput = () => ({
    type: 'content',
    value: [{ type: 'text', text: 'The login page.' }, image],
  });
  await soloTeam({ model, tools: pageTool(() => 1, { toModelOutput }) }).run(TICKET);

  expect(requests.at(-1).toolResults).toEqual([expect.stringMatching(/The login page\.\s+\[cut: 1 files/)]);
});

test('a window that the digest alone overflows fails at once', async () => {
  const { model, requests } = await startModel('compatible', TOO_LONG);
  const { results } = await soloTeam({ model, maxRetries: 2 }).run(TICKET);

  expect(results[0].error.code).toBe('context-overflow');
  expect(requests).toHaveLength(1);
});

test('the size that the provider accepts is remembered across a wait', async () => {
  const { model, requests } = await startModel('compatible', withWindow(128_000, 8));
  const tools = pageTool(({ n }) => `${n}`.padEnd(30_000, 'word '), { needsApproval: ({ n }) => n === 7 });
  const team = soloTeam({ model, tools });
  const { runId, questions } = await team.run(TICKET);
  await team.resume(runId, { answers: { [questions[0].id]: true } });

  expect(requests.filter((request) => sizeOf(request) > 128_000)).toHaveLength(1);
  expect(requests).toHaveLength(10);
});
