import { McpServer } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { memoryStore, supervise } from 'xstate-signalbox';
import { registerTeam } from 'xstate-signalbox/mcp';
import * as z from 'zod';
import { brief, TICKET, teamOf, untilAborted } from '../../teams.js';
import { accept, connect, httpTransport, serveOverHttp } from './connect.js';

async function serve(team, options, { sessions, modern } = {}) {
  const { url, close } = await serveOverHttp((server) => registerTeam(server, team, options), { sessions });
  onTestFinished(close);
  return async ({ onForm, headers } = {}) => {
    const caller = await connect(httpTransport(url, headers), { onForm, modern });
    onTestFinished(() => caller.client.close());
    return caller;
  };
}

const open = async (team, options, client) => (await serve(team, options))(client);
const asking = (question) => teamOf({ db: ({ ask }) => ask('q', { text: 'Which one?', ...question }) });
const REFUND = { kind: 'approval', text: 'Refund?', data: { amount: 40 } };

/** A team whose only specialist works until it is released. */
function heldTeam() {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const work = vi.fn(() => released);
  return { team: teamOf({ db: work }), release, work };
}

describe.each([
  ['the 2025 protocol with sessions', { sessions: true }],
  ['the 2026 protocol', { modern: true }],
])('over HTTP in %s', (_, protocol) => {
  const call = async (team, options, onForm) => (await serve(team, options, protocol))({ onForm });

  test('a call returns the output, after progress that starts with the id of the run', async () => {
    const { start } = await call(teamOf({ db: () => 'safe' }));
    const heard = [];
    const report = await start({}, { onprogress: (progress) => heard.push(progress) });
    expect(report).toEqual({ runId: expect.any(String), status: 'completed', output: { db: 'safe' } });
    const messages = heard.map(({ message }) => message);
    expect(messages[0]).toBe(`Run ${report.runId}`);
    expect(messages).toEqual(expect.arrayContaining(['Phase: digesting', 'db: started', 'db: done']));
    expect(heard.map(({ progress }) => progress)).toEqual(heard.map((_, index) => index + 1));
  });

  test.each([
    ['no schema', undefined, { answer: 'eu' }, 'eu'],
    ['a choice', z.enum(['eu', 'us']), { answer: 'us' }, 'us'],
    ['several choices', z.array(z.enum(['eu', 'us'])), { answer: ['us'] }, ['us']],
    ['a boolean', z.boolean(), { answer: false }, false],
    ['a pattern', z.email(), { answer: 'a@example.com' }, 'a@example.com'],
    ['a flat object', z.object({ days: z.int(), note: z.string().optional() }), { days: 3 }, { days: 3 }],
    ['a nested value', z.array(z.object({ id: z.int() })), { answer: '[{"id":1}]' }, [{ id: 1 }]],
  ])('a question with %s becomes a form, and one run gets its answer', async (_, schema, content, answer) => {
    const { start, runs } = await call(asking({ schema }), {}, () => accept(content));
    expect((await start()).output).toEqual({ db: answer });
    expect(await runs()).toHaveLength(1);
  });

  test('a refused answer is asked again with the reason', async () => {
    const answers = [3, 4];
    const schema = z.int().refine((days) => days % 2 === 0, 'must be even');
    const { start, forms } = await call(asking({ schema }), {}, () => accept({ answer: answers.shift() }));
    expect((await start()).output).toEqual({ db: 4 });
    expect(forms[1].message).toContain('must be even');
  });

  test('a client that never gives a valid answer gets the id of the run', async () => {
    const { start, forms } = await call(asking({ schema: z.array(z.int()) }), {}, () =>
      accept({ answer: '[' }),
    );
    expect(await start()).toMatchObject({ status: 'waiting', runId: expect.any(String) });
    expect(forms).toHaveLength(8);
  });

  test.each([
    [accept({ approved: true }), true],
    [accept({ approved: false }), false],
    [{ action: 'decline' }, false],
  ])('an approval shows its data, and %j means %s', async (reply, answer) => {
    const { start, forms } = await call(asking(REFUND), {}, () => reply);
    expect((await start()).output).toEqual({ db: answer });
    expect(forms[0].message).toBe('Refund?\n\n{\n  "amount": 40\n}');
  });

  test('a closed form leaves its question open, and the next call asks again', async () => {
    const replies = [{ action: 'cancel' }, accept({ approved: true })];
    const { start, goOn } = await call(asking(REFUND), {}, () => replies.shift());
    const { runId, status } = await start();
    expect(status).toBe('waiting');
    expect((await goOn({ runId })).output).toEqual({ db: true });
  });

  test('a question is asked while another specialist works', async () => {
    let release;
    const team = teamOf({
      slow: () => new Promise((resolve) => (release = resolve)),
      db: async ({ ask }) => release(await ask('q', { text: 'Which one?' })),
    });
    const { start } = await call(team, {}, () => accept({ answer: 'eu' }));
    expect((await start()).output.slow).toBe('eu');
  });

  test('a correction is taken once, although a form repeats the call', async () => {
    const team = teamOf(
      { db: ({ ask }) => ask('q', { text: 'Which one?' }) },
      {
        digest: ({ task }) => ({ delegate: [brief('db', { angle: task.corrections.join() })] }),
        synthesize: ({ task }) => task.corrections,
      },
    );
    const replies = [{ action: 'cancel' }, accept({ answer: 'eu' })];
    const { start, goOn } = await call(team, {}, () => replies.shift());
    const { runId } = await start();
    expect((await goOn({ runId, correction: 'Only staging' })).output).toEqual(['Only staging']);
  });

  test("the client's timeout does not cancel the run, which can be found and continued", async () => {
    const { team, release, work } = heldTeam();
    const { start, goOn, runs } = await call(team);
    await expect(start({}, { timeout: 500 })).rejects.toThrow(/timed out/i);
    await vi.waitFor(() => expect(work).toHaveBeenCalled(), { timeout: 30_000 });
    const [{ runId, status, title }] = await runs();
    expect([status, title]).toEqual(['running', TICKET]);
    release('safe');
    expect((await goOn({ runId })).output).toEqual({ db: 'safe' });
    expect(work).toHaveBeenCalledTimes(1);
  });

  test('after waitMs a call returns the id, and names the tool that goes on', async () => {
    const { team, release } = heldTeam();
    const { start, goOn } = await call(team, { waitMs: 100 });
    const { runId, status, next } = await start();
    expect([status, next]).toEqual(['running', expect.stringContaining('release-check_continue')]);
    release('safe');
    await team.attach(runId).outcome();
    expect((await goOn({ runId })).output).toEqual({ db: 'safe' });
  });

  test('a client without elicitation gets the question, and answers it in a tool call', async () => {
    const { start, goOn } = await call(asking({ schema: z.int() }));
    const { runId, questions } = await start();
    expect(questions).toMatchObject([
      { id: 'q1', text: 'Which one?', schema: { type: 'integer' }, answerable: true },
    ]);
    expect((await goOn({ runId, answers: { q1: 'x' } })).error.code).toBe('invalid-answer');
    expect((await goOn({ runId, answers: { q9: 1 } })).error.code).toBe('unknown-question');
    expect((await goOn({ runId, answers: { q1: 7 } })).output).toEqual({ db: 7 });
  });
});

test('a form that gets no reply within waitMs leaves its question open', async () => {
  const join = await serve(asking(REFUND), { waitMs: 1000 }, { sessions: true });
  const { start } = await join({ onForm: () => new Promise(() => {}) });
  expect(await start()).toMatchObject({ status: 'waiting', questions: [{ id: 'q1' }] });
});

test('the stateless handler cannot ask a 2025 client, which gets the question in the result', async () => {
  const { start, forms } = await open(asking(), {}, { onForm: () => accept({ answer: 'eu' }) });
  expect(await start()).toMatchObject({ status: 'waiting', questions: [{ answerable: true }] });
  expect(forms).toEqual([]);
});

test('the calling model can approve only with modelMayApprove', async () => {
  const team = asking(REFUND);
  const { start, goOn } = await open(team);
  const { runId, questions } = await start();
  expect(questions[0].answerable).toBe(false);
  expect((await goOn({ runId, answers: { q1: true } })).error.code).toBe('forbidden');
  const trusted = await open(team, { modelMayApprove: true });
  expect((await trusted.goOn({ runId, answers: { q1: true } })).output).toEqual({ db: true });
});

test('with authorize and no mayAnswer, a caller is not asked, sees no data, and cannot answer', async () => {
  const options = { authorize: () => ({ scope: 'ann' }), modelMayApprove: true };
  const join = await serve(asking(REFUND), options, { modern: true });
  const { start, goOn, forms, client } = await join({ onForm: () => accept({ approved: true }) });
  const { runId, questions } = await start();
  expect(questions).toEqual([{ id: 'q1', kind: 'approval', text: 'Refund?', answerable: false }]);
  expect(forms).toEqual([]);
  expect((await goOn({ runId, answers: { q1: true } })).error.code).toBe('forbidden');
  const inputResponses = { [`signalbox:["${runId}","q1",1]`]: accept({ approved: true }) };
  const reply = await client.callTool({
    name: 'release-check_continue',
    arguments: { runId },
    inputResponses,
  });
  expect(reply.structuredContent.status).toBe('waiting');
});

test("another scope's run, and another team's, look like no run", async () => {
  const team = asking();
  const authorize = ({ http }) => ({ scope: http.req.headers.get('x-user'), mayAnswer: () => true });
  const join = await serve(team, { authorize });
  const ann = await join({ headers: { 'x-user': 'ann' } });
  const bob = await join({ headers: { 'x-user': 'bob' } });
  const { runId } = await ann.start();
  const other = await teamOf({ db: () => 1 }, { name: 'other', store: team.store }).run(TICKET, {
    scope: 'bob',
  });
  for (const id of [runId, other.runId, 'none'])
    for (const reply of [await bob.goOn({ runId: id, answers: { q1: 'x' } }), await bob.cancel(id)])
      expect(reply.error).toEqual({ code: 'run-not-found', message: 'There is no run with this id.' });
  expect(await bob.runs()).toEqual([]);
  expect(await (await open(team)).runs()).toEqual([]);
  expect(await ann.runs()).toMatchObject([{ runId, status: 'waiting' }]);
});

test.each([
  ['returns nothing', () => undefined, 'unauthorized'],
  ['gives no scope', () => ({ scope: undefined }), 'invalid-caller'],
  ['throws', () => Promise.reject(new Error('password=hunter2')), 'internal'],
])('an authorize that %s starts nothing', async (_, authorize, code) => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const team = asking();
  const { error } = await (await open(team, { authorize })).start();
  expect(error).toEqual({ code, message: expect.not.stringContaining('hunter2') });
  expect(await team.store.journal.list({})).toEqual([]);
});

test.each([false, true])('digests, progress and inner errors follow inspect: %s', async (inspect) => {
  const team = teamOf(
    {
      db: ({ progress }) => {
        progress('reading secret_table');
        throw new Error('password=hunter2');
      },
    },
    { policy: ({ type }) => ({ verdict: type === 'digest' ? 'ask' : 'allow' }) },
  );
  const join = await serve(team, { inspect }, { sessions: true });
  const { send, forms } = await join({ onForm: () => accept({ approved: true }) });
  const heard = [];
  const result = await send('', { ticket: TICKET }, { onprogress: (progress) => heard.push(progress) });
  const seen = JSON.stringify([result, heard, forms]);
  const secrets = ['legacy_total', 'secret_table', 'hunter2'];
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual(inspect ? secrets : []);
  expect(result.isError).toBe(true);
});

test('the task and the context reach the team, and the budget holds', async () => {
  const synthesize = ({ task, context }) => [task.attachments, task.constraints, context];
  const team = teamOf({ db: () => 1, api: () => 2 }, { synthesize });
  const task = { attachments: { diff: '+1' }, constraints: ['Read only'] };
  const { output } = await (await open(team, { context: 'app' })).start(task);
  expect(output).toEqual([{ diff: '+1' }, ['Read only'], 'app']);
  expect((await (await open(team, { budget: { delegations: 1 } })).start()).reason).toEqual({
    code: 'budget',
  });
});

test.each([
  [{ ticket: ' ' }, 'must not be empty'],
  [{ ticket: TICKET, scope: 'ann' }, 'scope'],
  [{ ticket: TICKET, route: 'deep' }, 'deeper than maxRoute'],
])('the input %j is refused and starts nothing', async (input, cause) => {
  const { send, runs } = await open(teamOf({ db: () => 1 }, { maxRoute: 'standard' }));
  expect(await send('', input)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(cause) }],
  });
  expect(await runs()).toEqual([]);
});

test('a call with a thread sees the earlier turns', async () => {
  const synthesize = ({ task }) => `${task.history.length} earlier messages`;
  const { start } = await open(teamOf({ db: () => 1 }, { synthesize }));
  await start({ thread: 'release' });
  expect((await start({ thread: 'release' })).output).toBe('2 earlier messages');
});

test('the cancel tool ends a run', async () => {
  const { start, cancel } = await open(teamOf({ db: untilAborted }), { waitMs: 50 });
  expect((await cancel((await start()).runId)).status).toBe('cancelled');
});

test('continuing takes over a stalled run, unless the code cannot finish it', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const store = memoryStore();
  const work = vi.fn(untilAborted);
  const before = teamOf({ db: work }, { store });
  const { runId } = await before.start(TICKET);
  await vi.waitFor(() => expect(work).toHaveBeenCalled(), { timeout: 30_000 });
  await supervise(before).drain({ timeoutMs: 0 });
  const changed = await open(teamOf({ api: () => 1 }, { store }));
  expect((await changed.goOn({ runId })).error.code).toBe('team-changed');
  const { goOn } = await open(teamOf({ db: () => 'safe' }, { store }));
  expect((await goOn({ runId })).output).toEqual({ db: 'safe' });
});

test('the tools get valid names from the team, and a description from its specialists', async () => {
  const { client } = await open(teamOf({ db: () => 1 }, { name: 'release check' }));
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(
    ['', '_continue', '_cancel', '_runs'].map((end) => `release_check${end}`),
  );
  expect(tools[0].description).toContain('- db: Does its part');
});

test('wrong arguments are refused by name', () => {
  const server = new McpServer({ name: 'test', version: '1.0.0' });
  expect(() => registerTeam(asking(), server)).toThrow('needs an McpServer');
  expect(() => registerTeam(server, {})).toThrow(/team/);
  expect(() => registerTeam(server, asking(), { name: 'a b' })).toThrow('name must have only');
  expect(() => registerTeam(server, asking(), { waitMs: 0 })).toThrow('waitMs must be at least 1');
});
