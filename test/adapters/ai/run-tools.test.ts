import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport } from '@ai-sdk/mcp/mcp-stdio';
import { tool } from 'ai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { memoryStore, specialist } from 'xstate-signalbox';
import { modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { providers, startModel } from './servers/start-model.js';
import { digestFor, soloTeam, TICKET, teamOf } from './teams.js';

const toolOf = (execute, fields) =>
  tool({ inputSchema: z.object({ table: z.string() }), execute, ...fields });
const calling = (...names) => ({ calls: names.map((name) => [name, { table: 'orders' }]) });
const blank = {
  to: [],
  topic: '',
  evidence: [],
  level: 'none',
  reason: 'none',
  position: '',
  blocking: false,
  output: '',
};
const signal = (type, fields) => [
  'send_signal',
  { ...blank, type: `signal.${type}`, summary: 'Look here', ...fields },
];

describe.each(providers)('through the %s provider', (provider) => {
  test.each([true, false])(
    'a nested approval waits across a restart, and the answer %s decides',
    async (answer) => {
      const { model, requests } = await startModel(provider, [calling('count', 'drop'), 'Finished.']);
      const [count, drop] = [vi.fn(() => 7), vi.fn(() => 'dropped')];
      const store = memoryStore();
      const start = () => {
        const inner = soloTeam({
          model,
          tools: { count: toolOf(count), drop: toolOf(drop, { needsApproval: true }) },
        });
        const digest = () => ({
          delegate: [
            {
              ...digestFor('db'),
              problemStatement: 'The schema freeze ends Friday, so audit pending changes.',
              acceptanceCriteria: ['Every destructive statement is listed'],
              decisions: [],
              handoff: { to: 'db', deliverable: 'An audit' },
            },
          ],
        });
        return teamOf(
          { db: inner.asSpecialist({ description: 'Audits' }) },
          { name: 'outer', store, coordinator: { digest } },
        );
      };

      const waiting = await start().run(TICKET);
      expect(waiting.questions).toMatchObject([
        { path: ['db', 'solo'], data: { tool: 'drop', input: { table: 'orders' } } },
      ]);
      expect(count).not.toHaveBeenCalled();

      const outcome = await start().resume(waiting.runId, { answers: { [waiting.questions[0].id]: answer } });
      expect(outcome).toMatchObject({ status: 'completed', usage: { totalTokens: 220 } });
      expect(count).toHaveBeenCalledOnce();
      expect(drop).toHaveBeenCalledTimes(answer ? 1 : 0);
      expect(requests[1].toolResults).toEqual(['7', answer ? 'dropped' : expect.stringContaining('denied')]);
    },
  );

  test('a wrong name, a wrong input and a throw go back to the model', async () => {
    const fail = toolOf(() => Promise.reject(new Error('The database is down.')));
    const { model, requests } = await startModel(provider, [
      {
        calls: [
          ['fial', {}],
          ['fail', { table: 1 }],
          ['fail', { table: 'orders' }],
        ],
      },
      'Could not check.',
    ]);
    await soloTeam({ model, tools: { fail } }).run(TICKET);

    expect(requests[1].toolResults).toEqual([
      expect.stringContaining('There are: fail, send_signal'),
      expect.stringContaining('table: Invalid input'),
      expect.stringContaining('The database is down.'),
    ]);
  });

  test('the tools of a real MCP server work over stdio', async () => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'signalbox-mcp-')));
    const path = join(folder, 'export.sql');
    await writeFile(path, 'select legacy_total from orders');
    const server = createRequire(import.meta.url).resolve(
      '@modelcontextprotocol/server-filesystem/dist/index.js',
    );
    const transport = new Experimental_StdioMCPTransport({
      command: process.execPath,
      args: [server, folder],
      stderr: 'ignore',
    });
    const client = await createMCPClient({ transport });
    onTestFinished(async () => {
      await client.close();
      await rm(folder, { recursive: true });
    });
    const { model, requests } = await startModel(provider, [
      {
        calls: [
          ['read_text_file', { path, head: null, tail: null }],
          ['list_allowed_directories', {}],
        ],
      },
      'One reader.',
    ]);
    const outcome = await soloTeam({ model, tools: await client.tools() }).run(TICKET);

    expect(outcome.status).toBe('completed');
    expect(requests[1].toolResults).toEqual([
      expect.stringContaining('select legacy_total'),
      expect.stringContaining(folder),
    ]);
  });

  test.each([
    ['attention', { to: ['coordinator'] }, {}],
    ['confidence', { level: 'medium' }, { level: 'medium' }],
    ['conflict', { evidence: ['a.sql'] }, { evidence: ['a.sql'], blocking: false }],
    ['handoff', { output: 'Early.' }, {}],
    ['escalation', { reason: 'unsafe' }, { reason: 'unsafe' }],
    ['consensus', { topic: 'ship', position: 'no' }, { position: 'no' }],
  ])('the model can send %s', async (type, fields, expected) => {
    const { model } = await startModel(provider, [{ calls: [signal(type, fields)] }, 'Done.']);
    const events = [];
    await soloTeam({ model }).run(TICKET, { onEvent: (event) => events.push(event) });

    const routed = events.find((event) => event.type === 'signal.routed');
    expect(routed.signal).toMatchObject({
      type: `signal.${type}`,
      from: 'solo',
      summary: 'Look here',
      ...expected,
    });
  });
});

test('a model sees the fields of the signal tool once it has called the tool, and no tool runs until then', async () => {
  const drop = vi.fn();
  const { model, requests } = await startModel('compatible', [
    { calls: [...calling('drop').calls, ['send_signal', { type: 'escalation' }]] },
    { calls: [signal('escalation', { reason: 'unsafe' })] },
  ]);
  const outcome = await soloTeam({ model, tools: { drop: toolOf(drop) } }).run(TICKET);

  const [short, whole] = requests.map(({ tools }) => tools.send_signal.properties);
  expect(Object.keys(short)).toEqual(['type']);
  expect(short.type.enum.map((type) => `signal.${type}`)).toEqual(whole.type.enum);
  expect(Object.keys(whole)).toEqual(['type', 'summary', ...Object.keys(blank)]);
  expect(requests[1].toolResults).toEqual([
    expect.stringContaining('did not run'),
    expect.stringContaining('Not sent yet'),
  ]);
  expect(outcome.status).toBe('blocked');
  expect(drop).not.toHaveBeenCalled();
});

test('a model with one step sees the fields of the signal tool at once', async () => {
  const { model, requests } = await startModel('compatible', ['Done.']);
  await soloTeam({ model, maxSteps: 1 }).run(TICKET);

  expect(requests[0].tools.send_signal.required).toContain('summary');
});

test('an invalid signal is explained to the model', async () => {
  const { model, requests } = await startModel('compatible', [
    { calls: [signal('conflict'), signal('gossip')] },
    'Done.',
  ]);
  await soloTeam({ model }).run(TICKET);

  expect(requests[1].toolResults).toEqual([
    expect.stringContaining('evidence'),
    expect.stringContaining('one of'),
  ]);
});

test('no tool runs beside an escalation', async () => {
  const drop = vi.fn();
  const { model, requests } = await startModel('compatible', [
    { calls: [...calling('drop').calls, signal('escalation', { reason: 'unsafe' })] },
  ]);
  const outcome = await soloTeam({ model, tools: { drop: toolOf(drop) } }).run(TICKET);

  expect(outcome).toMatchObject({ status: 'blocked', results: [{ status: 'cancelled' }] });
  expect(drop).not.toHaveBeenCalled();
  expect(requests).toHaveLength(1);
});

test('an early handoff reaches the next specialist in the shape of the output schema', async () => {
  const { model } = await startModel('compatible', [
    { calls: [signal('handoff', { output: '{"value":[1]}' })] },
    '[1, 2]',
  ]);
  const specialists = {
    a: modelSpecialist({ model, description: 'Counts', outputSchema: z.array(z.number()) }),
    b: specialist({ description: 'Waits', execute: ({ inputs }) => inputs.a }),
  };
  const digest = () => ({ delegate: [digestFor('a'), digestFor('b', { inputs: ['a'] })] });

  expect((await teamOf(specialists, { coordinator: { digest } }).run(TICKET)).output).toEqual({
    a: [1, 2],
    b: [1],
  });
});

test('a signal is heard between steps, once, and in the same place after a wait', async () => {
  let looked;
  let routed;
  const looking = new Promise((resolve) => {
    looked = resolve;
  });
  const delivered = new Promise((resolve) => {
    routed = resolve;
  });
  const { model, requests } = await startModel('compatible', [calling('look'), calling('drop'), 'Done.']);
  const look = toolOf(() => {
    looked();
    return delivered;
  });
  const team = teamOf({
    solo: modelSpecialist({
      model,
      description: 'Reads',
      tools: { look, drop: toolOf(() => 'ok', { needsApproval: true }) },
    }),
    scout: specialist({
      description: 'Scouts',
      async execute({ send }) {
        await looking;
        send({ type: 'signal.attention', to: ['solo'], summary: 'Reports read it too' });
      },
    }),
  });
  const waiting = await team.run(TICKET, {
    onEvent: (event) => event.type === 'signal.routed' && routed('seen'),
  });
  await team.resume(waiting.runId, { answers: { [waiting.questions[0].id]: true } });

  const [first, second, third] = requests;
  expect(first.prompt).not.toContain('Reports');
  expect(second.prompt).toMatch(/<data signal="attention" from="scout">\n.*Reports read it too/);
  expect(third.prompt).toBe(second.prompt);
  expect(third.body.messages.slice(0, second.body.messages.length)).toEqual(second.body.messages);
});

test('a stop in mid-call repeats no finished model call, tool call or signal', async () => {
  const count = vi.fn(() => 7);
  const { model, requests } = await startModel('compatible', [
    { calls: [...calling('count').calls, signal('confidence', { level: 'high' })] },
    ({ closed }) => {
      actor.stop();
      return closed;
    },
    'Seven.',
  ]);
  const events = [];
  const team = soloTeam(
    { model, tools: { count: toolOf(count) } },
    { onEvent: (event) => events.push(event) },
  );
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'stopped' } }).start();
  await vi.waitUntil(() => requests.length === 2, { timeout: 30_000 });
  await requests[1].closed;

  expect(await team.resume('stopped')).toMatchObject({
    output: { solo: 'Seven.' },
    usage: { totalTokens: 220 },
  });
  expect(requests[2].body).toEqual(requests[1].body);
  expect(count).toHaveBeenCalledOnce();
  expect(events.filter((event) => event.signal?.type === 'signal.confidence')).toHaveLength(1);
});

test('a denial holds even if needsApproval would now say that none is needed', async () => {
  const drop = vi.fn();
  const needsApproval = vi.fn().mockReturnValueOnce(true).mockReturnValue(false);
  const { model } = await startModel('compatible', [calling('drop'), 'Left alone.']);
  const team = soloTeam({ model, tools: { drop: toolOf(drop, { needsApproval }) } });
  const waiting = await team.run(TICKET);

  expect((await team.resume(waiting.runId, { answers: { [waiting.questions[0].id]: 'no' } })).status).toBe(
    'completed',
  );
  expect(drop).not.toHaveBeenCalled();
});

test("a tool gets parsed input and the run's context, and its last yield is its result", async () => {
  const report = tool({
    inputSchema: z.object({ limit: z.int().default(5), labels: z.record(z.string(), z.number()) }),
    async *execute(input, { experimental_context }) {
      yield 'working';
      yield { ...input, user: experimental_context.user };
    },
  });
  const { model, requests } = await startModel('compatible', [
    { calls: [['report', { limit: null, labels: '{"a":1}' }]] },
    'Done.',
  ]);
  await soloTeam({ model, tools: { report } }).run(TICKET, { context: { user: 'ada' } });

  expect(JSON.parse(requests[1].toolResults[0])).toEqual({ limit: 5, labels: { a: 1 }, user: 'ada' });
});
