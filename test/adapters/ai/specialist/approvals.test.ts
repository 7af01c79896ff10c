import { createOpenAI } from '@ai-sdk/openai';
import { jsonSchema, tool } from 'ai';
import { describe, expect, test, vi } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { modelSpecialist, toolCallInfo } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { providers, startModel } from '../servers/start-model.js';
import { soloTeam, TICKET } from '../teams.js';

const paying = (...amounts) => ({ calls: amounts.map((cents) => ['pay', { cents }]) });
const answer = (team, { runId, questions }, value) =>
  team.resume(runId, { answers: { [questions[0].id]: value } });

/** Each `deploy` is a new version of the code on the same store. `paid` lists the inputs that really ran. */
async function startDesk(provider, script) {
  const { model, requests } = await startModel(provider, script);
  const store = memoryStore();
  const paid = [];
  const deploy = (fields = {}, options = {}) => {
    const execute = (input) => paid.push(input) && 'Paid.';
    const pay = tool({ inputSchema: z.object({ cents: z.int() }), needsApproval: true, execute, ...fields });
    return soloTeam({ model, tools: { pay }, ...options }, { store });
  };
  return { deploy, paid, requests };
}

describe.each(providers)('through the %s provider', (provider) => {
  test.each([
    ['needs no approval', { needsApproval: false }, {}],
    ['needs it only for larger sums', { needsApproval: ({ cents }) => cents > 500 }, {}],
    ['is approved by the setting', {}, { toolApproval: { pay: 'approved' } }],
  ])('a refused call does not run when the tool now %s', async (_, fields, options) => {
    const { deploy, paid, requests } = await startDesk(provider, [paying(200), 'Over.']);
    const waiting = await deploy().run(TICKET);

    expect((await answer(deploy(fields, options), waiting, false)).status).toBe('completed');
    expect(paid).toEqual([]);
    expect(requests[1].toolResults).toEqual([expect.stringContaining('denied')]);
  });

  test('an edited input is checked, runs in place of the first, and is told to the model', async () => {
    const { deploy, paid, requests } = await startDesk(provider, [paying(200), 'Over.']);
    const waiting = await deploy().run(TICKET);
    await expect(
      answer(deploy(), waiting, { approved: true, input: { cents: 'few' } }),
    ).rejects.toMatchObject({
      code: 'invalid-answer',
      message: expect.stringContaining('cents'),
    });
    const { results } = await answer(deploy(), waiting, { approved: true, input: { cents: 20 } });

    expect(paid).toEqual([{ cents: 20 }]);
    expect(requests[1].toolResults[0]).toMatch(/changed the input to \{"cents":20\}.*\nPaid\./);
    expect(results[0].actions).toEqual([{ name: 'pay', input: { cents: 20 }, output: 'Paid.' }]);
  });

  test.each(['Only 20 is owed', { approved: false, reason: 'Only 20 is owed' }])(
    'the reason in the refusal %j reaches the model',
    async (refusal) => {
      const { deploy, paid, requests } = await startDesk(provider, [paying(200), 'Over.']);
      await answer(deploy(), await deploy().run(TICKET), refusal);

      expect(paid).toEqual([]);
      expect(requests[1].toolResults[0]).toContain('Only 20 is owed');
    },
  );

  test.each([true, false])('calls that share an id each run once (streamed: %s)', async (streams) => {
    const calls = [1, 2].map((cents) => ['pay', { cents }, 'same']);
    const { deploy, paid, requests } = await startDesk(provider, ({ body, toolResults }) => {
      if (body.stream && !streams) return { status: 400, text: 'stream is not supported' };
      return [{ calls }, undefined, { calls: [['pay', { cents: 3 }, 'same']] }, 'Over.'][toolResults.length];
    });
    const ids = [];
    const execute = (input, { toolCallId }) => paid.push(input) && ids.push(toolCallId);
    await deploy({ needsApproval: false, execute }).run(TICKET);

    expect(paid).toEqual([{ cents: 1 }, { cents: 2 }, { cents: 3 }]);
    expect(new Set(ids).size).toBe(3);
    expect(requests.at(-1).toolResults).toEqual(['1', '2', '3']);
  });
});

test('an approval has its kind, and a schema that describes the valid answers', async () => {
  const { deploy } = await startDesk('compatible', [paying(200)]);
  const [question] = (await deploy().run(TICKET)).questions;
  const fits = (value) => z.fromJSONSchema(question.schema).safeParse(value).success;

  expect(question.kind).toBe('approval');
  expect([true, 'No.', { approved: true, input: { cents: 1 } }].map(fits)).toEqual([true, true, true]);
  expect(fits({ approved: true, input: { cents: 'few' } })).toBe(false);
});

test.each([['yes'], [1], [null], [{ approved: 'true' }], [[true]]])(
  'the answer %j is a no',
  async (value) => {
    const { deploy, paid } = await startDesk('compatible', [paying(200), 'Over.']);

    expect((await answer(deploy(), await deploy().run(TICKET), value)).status).toBe('completed');
    expect(paid).toEqual([]);
  },
);

test('an edit under a wrong name is refused, and does not run the first input', async () => {
  const { deploy, paid } = await startDesk('compatible', [paying(200), 'Over.']);
  const edit = answer(deploy(), await deploy().run(TICKET), { approved: true, args: { cents: 20 } });

  await expect(edit).rejects.toMatchObject({ code: 'invalid-answer' });
  expect(paid).toEqual([]);
});

test('an edit is checked for a tool that has only a JSON Schema', async () => {
  const { deploy, paid } = await startDesk('compatible', [paying(200), 'Over.']);
  const properties = { cents: { type: 'integer', maximum: 500 } };
  const team = deploy({ inputSchema: jsonSchema({ type: 'object', properties, required: ['cents'] }) });
  const waiting = await team.run(TICKET);

  await expect(answer(team, waiting, { approved: true, input: { cents: 900 } })).rejects.toMatchObject({
    code: 'invalid-answer',
  });
  await answer(team, waiting, { approved: true, input: { cents: 20 } });
  expect(paid).toEqual([{ cents: 20 }]);
});

test.each([
  ['true', () => true],
  ['the input that was shown', (input) => ({ approved: true, input })],
])('the answer %s runs exactly the parsed input that the question showed', async (_, toAnswer) => {
  const { deploy, paid } = await startDesk('compatible', [paying(2), 'Over.']);
  let count = 0;
  const schemaWith = (currency) =>
    z.object({ cents: z.int(), currency: z.string().default(currency) }).transform((input) => ({
      ...input,
      cents: input.cents * 100,
      reference: `r${++count}`,
      at: new Date(count),
    }));
  const waiting = await deploy({ inputSchema: schemaWith('EUR') }).run(TICKET);
  const { input } = waiting.questions[0].data;
  await answer(deploy({ inputSchema: schemaWith('USD') }), waiting, toAnswer(input));

  expect(input).toEqual({ cents: 200, currency: 'EUR', reference: 'r1', at: new Date(1).toISOString() });
  expect(paid).toEqual([{ ...input, at: new Date(1) }]);
});

test('an edit of one field does not transform the others a second time', async () => {
  const { deploy, paid } = await startDesk('compatible', [
    { calls: [['pay', { order: 1, cents: 20, fee: { cents: 3, to: 'bank' } }]] },
    'Over.',
  ]);
  const cents = z.int().transform((euros) => euros * 100);
  const inputSchema = z.object({ order: z.int(), cents, fee: z.object({ cents, to: z.string() }) });
  const team = deploy({ inputSchema });
  const waiting = await team.run(TICKET);
  const shown = waiting.questions[0].data.input;
  const input = { ...shown, order: 7, fee: { ...shown.fee, to: 'shop' } };
  await answer(team, waiting, { approved: true, input });

  expect(paid).toEqual([{ order: 7, cents: 2000, fee: { cents: 300, to: 'shop' } }]);
});

test('a finished call is not asked about or rejected when the code has become stricter', async () => {
  const { deploy, paid, requests } = await startDesk('compatible', [paying(50), paying(200), 'Over.']);
  const waiting = await deploy({ needsApproval: ({ cents }) => cents > 100 }).run(TICKET);
  const outcome = await answer(deploy({ inputSchema: z.object({ cents: z.int().min(100) }) }), waiting, true);

  expect(outcome.status).toBe('completed');
  expect(paid).toEqual([{ cents: 50 }, { cents: 200 }]);
  expect(requests[2].toolResults).toEqual(['Paid.', 'Paid.']);
});

test('a call that was rejected as invalid does not run when the schema has become looser', async () => {
  const { deploy, paid, requests } = await startDesk('compatible', [paying(0.5), paying(200), 'Over.']);
  const waiting = await deploy().run(TICKET);
  await answer(deploy({ inputSchema: z.object({ cents: z.number() }), needsApproval: false }), waiting, true);

  expect(paid).toEqual([{ cents: 200 }]);
  expect(requests[2].toolResults).toEqual([requests[1].toolResults[0], 'Paid.']);
});

test('an approved call whose tool is gone does not run, and the work goes on', async () => {
  const { deploy, requests } = await startDesk('compatible', [paying(200), 'Over.']);
  const outcome = await answer(deploy({}, { tools: {} }), await deploy().run(TICKET), true);

  expect(outcome.status).toBe('completed');
  expect(requests[1].toolResults[0]).toContain('did not run');
});

test('all the questions of one reply are open together, however slow a check is', async () => {
  const { deploy } = await startDesk('compatible', [paying(1, 40)]);
  const needsApproval = ({ cents }) => new Promise((resolve) => setTimeout(resolve, cents, true));

  expect((await deploy({ needsApproval }).run(TICKET)).questions).toHaveLength(2);
});

test("a tool reads the run's id, and an idempotency key that no other call has", async () => {
  const { deploy } = await startDesk('compatible', ({ toolResults }) =>
    toolResults[0] ? 'Over.' : paying(1, 1),
  );
  const infos = [];
  const team = deploy({ needsApproval: false, execute: (_, options) => infos.push(toolCallInfo(options)) });
  await team.run(TICKET, { runId: 'a' });
  await team.run(TICKET, { runId: 'b' });

  expect(infos.map(({ runId }) => runId)).toEqual(['a', 'a', 'b', 'b']);
  expect(new Set(infos.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(4);
  expect(() => toolCallInfo({ toolCallId: '1' })).toThrow(/model specialist/);
});

describe('the toolApproval option', () => {
  const statusFor = (cents) =>
    ({
      1: 'approved',
      2: { type: 'denied', reason: 'Too small' },
      3: { type: 'user-approval', reason: 'Large' },
    })[cents];

  test.each([
    ['one function', ({ toolCall }) => statusFor(toolCall.input.cents)],
    ['a function for the tool', { pay: ({ cents }) => statusFor(cents) }],
  ])('as %s approves, denies, asks, or leaves it to needsApproval', async (_, toolApproval) => {
    const { deploy, paid, requests } = await startDesk('compatible', [paying(1, 2, 3, 4), 'Over.']);
    const team = deploy({}, { toolApproval });
    const { runId, questions } = await team.run(TICKET);
    await team.resume(runId, { answers: { [questions[0].id]: true, [questions[1].id]: false } });

    expect(questions.map(({ data }) => data)).toEqual([
      { tool: 'pay', input: { cents: 3 }, reason: 'Large' },
      { tool: 'pay', input: { cents: 4 } },
    ]);
    expect(paid).toEqual([{ cents: 1 }, { cents: 3 }]);
    expect(requests[1].toolResults[1]).toContain('Too small');
  });

  test('leaves it to needsApproval when it gives null', async () => {
    const { deploy, paid } = await startDesk('compatible', [paying(1), 'Over.']);

    expect((await deploy({}, { toolApproval: () => null }).run(TICKET)).status).toBe('waiting');
    expect(paid).toEqual([]);
  });

  test('runs nothing when it gives an unknown status', async () => {
    const { deploy, paid } = await startDesk('compatible', [paying(1)]);
    const { results } = await deploy({}, { toolApproval: () => true }).run(TICKET);

    expect(results[0].error.message).toContain('invalid status for pay');
    expect(paid).toEqual([]);
  });

  test.each([
    [{ pya: 'user-approval' }, /toolApproval\.pya names no tool/],
    [{ pay: 'ask' }, /toolApproval\.pay must be a function or one of/],
  ])('is refused at once as %j', async (toolApproval, message) => {
    const { deploy } = await startDesk('compatible', []);
    expect(() => deploy({}, { toolApproval })).toThrow(message);
  });
});

describe('a tool that the provider runs', () => {
  const mcpAt = (serverUrl) =>
    createOpenAI({ apiKey: 'not-a-key' }).tools.mcp({
      serverLabel: 'billing',
      serverUrl,
      requireApproval: 'always',
    });
  const call = { server_label: 'billing', name: 'refund', arguments: '{"order":1142}' };
  const ran = {
    type: 'mcp_call',
    id: 'mcp_1',
    status: 'completed',
    approval_request_id: 'mcpr_1',
    ...call,
    output: 'ok',
  };

  async function startHosted(second) {
    const request = { type: 'mcp_approval_request', id: 'mcpr_1', ...call };
    const { model, requests, baseURL } = await startModel('openai', [{ native: [request] }, second, 'Over.']);
    const team = soloTeam({ model, tools: { mcp: mcpAt(baseURL) }, maxRetries: 1 });
    return { team, requests, waiting: await team.run(TICKET) };
  }
  const responseIn = ({ body }) => body.input.find(({ type }) => type === 'mcp_approval_response');

  test('is put to a person, cannot be edited, and is one action once it has run', async () => {
    const { team, requests, waiting } = await startHosted({ native: [ran], text: 'Refunded.' });
    expect(waiting.questions).toMatchObject([
      { kind: 'approval', data: { tool: 'mcp.refund', input: { order: 1142 } } },
    ]);
    await expect(answer(team, waiting, { approved: true, input: { order: 1 } })).rejects.toMatchObject({
      code: 'invalid-answer',
    });
    const [result] = (await answer(team, waiting, true)).results;

    expect(responseIn(requests[1])).toMatchObject({ approval_request_id: 'mcpr_1', approve: true });
    expect(result.output).toBe('Refunded.');
    expect(result.actions).toEqual([
      { name: 'mcp.refund', input: { order: 1142 }, output: expect.objectContaining({ output: 'ok' }) },
    ]);
  });

  test('is listed as unfinished when the request that runs it fails', async () => {
    const { team, waiting } = await startHosted({ status: 400, text: 'No.' });

    expect((await answer(team, waiting, true)).results[0].actions).toEqual([
      { name: 'mcp.refund', input: { order: 1142 }, unfinished: true },
    ]);
  });

  test.each([
    ['breaks off', { native: [ran], text: 'Refun', end: 'broken' }],
    ['ends before its first word', { end: 'broken' }],
    ['ends in an error', { native: [ran], error: 500 }],
    ['is cut off', { native: [ran], text: 'Refun', end: 'length' }],
  ])('is not approved a second time when the reply that runs it %s', async (_, reply) => {
    const { team, requests, waiting } = await startHosted(reply);
    const [result] = (await answer(team, waiting, true)).results;

    expect(requests).toHaveLength(2);
    expect(result).toMatchObject({ status: 'failed', actions: [{ name: 'mcp.refund' }] });
    expect(result.error.message).toContain('may have run');
  });

  test('is shown as done when the model says nothing after it', async () => {
    const { team, requests, waiting } = await startHosted({ native: [ran] });

    expect((await answer(team, waiting, true)).output).toEqual({ solo: 'Over.' });
    expect(JSON.stringify(requests[2].body.input)).toContain('mcp_1');
  });

  test('is denied to the provider, and the model hears the reason', async () => {
    const { team, requests, waiting } = await startHosted('Left alone.');

    expect((await answer(team, waiting, 'Wrong order')).results[0]).toMatchObject({
      status: 'done',
      actions: [],
    });
    expect(responseIn(requests[1]).approve).toBe(false);
    expect(requests[1].prompt).toContain('Wrong order');
  });

  test.each([
    [{ needsApproval: true }, undefined],
    [{ needsApproval: vi.fn() }, undefined],
    [{}, { mcp: 'user-approval' }],
  ])('is refused at once with an approval that nobody would ask for (%#)', async (fields, toolApproval) => {
    const { model, baseURL } = await startModel('openai', []);
    const tools = { mcp: { ...mcpAt(baseURL), ...fields } };

    expect(() => modelSpecialist({ model, description: 'Refunds', tools, toolApproval })).toThrow(
      /mcp.* cannot be honoured, because the provider runs this tool/,
    );
  });
});
