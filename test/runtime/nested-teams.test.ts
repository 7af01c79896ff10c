import { expect, test, vi } from 'vitest';
import { brief, innerTeamOf, lazy, statusesOf, TICKET, teamOf, tick, untilAborted, watch } from '../teams.js';

const escalates = (reason) =>
  vi
    .fn(() => 1)
    .mockImplementationOnce(({ send }) => send({ type: 'signal.escalation', reason, summary: 'Stop' }));
const tower = (levels, leaf, depth = 1) =>
  levels === 0 ? leaf : innerTeamOf({ x: tower(levels - 1, leaf, depth + 1) }, { depth });

test("the inner ticket is the digest, and the rest is the outer run's", async () => {
  const digest = vi.fn(() => ({ answer: 'seen' }));
  const team = teamOf(
    { inner: innerTeamOf({}, { digest }) },
    { digest: () => ({ delegate: [brief('inner', { inputs: ['diff'] })] }) },
  );
  await team.run(
    { ticket: TICKET, attachments: { diff: '+1', other: 2 }, constraints: ['No writes'] },
    { route: 'fast', context: 'ctx' },
  );

  const { task, route, context } = digest.mock.calls[0][0];
  expect(task).toEqual({
    ticket: expect.stringContaining(brief('inner').problemStatement),
    attachments: { diff: '+1' },
    constraints: ['No writes'],
    corrections: [],
    history: [],
  });
  expect([route, context]).toEqual(['fast', 'ctx']);
});

test('nested progress is one ordered stream with paths, in one slot, and usage adds up the tree', async () => {
  const work = ({ progress, spend }) => progress('working') ?? spend({ totalTokens: 3 });
  const { outcome, of, events } = await watch(
    teamOf({ inner: innerTeamOf({ x: work, y: work }) }, { concurrency: 1 }),
  );
  expect(of('progress').map(({ path }) => path)).toEqual([
    ['inner', 'x'],
    ['inner', 'y'],
  ]);
  expect(events.filter(({ type }) => type.startsWith('run.'))).toHaveLength(2);
  expect(outcome).toMatchObject({ usage: { totalTokens: 6 }, results: [{ usage: { totalTokens: 6 } }] });
});

test('the gate holds at every level, and a team is done only if it completes', async () => {
  const inner = innerTeamOf(
    { x: () => 1 },
    { digest: ({ task }) => ({ delegate: [lazy('x', task.ticket)] }) },
  );
  const outcome = await teamOf({ inner, b: () => 2 }).run(TICKET);
  expect(outcome).toMatchObject({
    status: 'partial',
    results: [{ status: 'failed', error: { code: 'no-digest' } }, {}],
  });
});

test('an outer policy judges inner digests', async () => {
  const x = vi.fn();
  const policy = ({ digest }) => ({ verdict: digest?.handoff.to === 'x' ? 'deny' : 'allow' });
  expect((await teamOf({ inner: innerTeamOf({ x }) }, { policy }).run(TICKET)).results[0].error.code).toBe(
    'policy',
  );
  expect(x).not.toHaveBeenCalled();
});

test('an unsafe escalation from the deepest level stops the whole tree, and every delegation is accounted for', async () => {
  const { outcome, of } = await watch(teamOf({ slow: untilAborted, inner: tower(3, escalates('unsafe')) }));
  expect(outcome.status).toBe('blocked');
  expect(of('delegation.finished')).toHaveLength(of('delegation.started').length);
});

test('an assumption stays within its own team', async () => {
  const outcome = await teamOf({ slow: tick, inner: innerTeamOf({ x: escalates('assumption') }) }).run(
    TICKET,
  );
  expect(statusesOf(outcome)).toEqual(['slow:done', 'inner:done']);
});

test('teams nest four deep, and no deeper', async () => {
  expect((await teamOf({ inner: tower(3, () => 1) }).run(TICKET)).status).toBe('completed');
  expect((await teamOf({ inner: tower(4, () => 1) }).run(TICKET)).reason.message).toContain(
    'team nesting limit of 4',
  );
});

test('a fan-out stops at the delegations budget, and the work that it admitted finishes', async () => {
  const leaf = vi.fn(tick);
  const fan = (depth) =>
    depth > 3 ? leaf : innerTeamOf({ x: fan(depth + 1), y: fan(depth + 1), z: fan(depth + 1) }, { depth });
  const { outcome, of } = await watch(teamOf({ a: fan(1) }, { concurrency: 100 }), {
    budget: { delegations: 20 },
  });
  expect([outcome.status, of('delegation.started').length]).toEqual(['partial', 20]);
  expect(leaf.mock.calls.map(([args]) => args.abortSignal.aborted)).toEqual(Array(7).fill(false));
});

test('a nested question shows at the root with its path, and a no keeps the tool from running', async () => {
  const tool = vi.fn();
  const make = (store) =>
    teamOf(
      { inner: innerTeamOf({ x: async ({ ask }) => (await ask('go', { text: 'Deploy?' })) && tool() }) },
      { store },
    );
  const first = make();
  const { runId, questions } = await first.run(TICKET);
  expect(questions[0].path).toEqual(['inner', 'x']);
  expect((await make(first.store).resume(runId, { answers: { [questions[0].id]: false } })).output).toEqual({
    inner: { x: false },
  });
  expect(tool).not.toHaveBeenCalled();
});
