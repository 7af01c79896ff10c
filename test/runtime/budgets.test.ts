import { expect, test, vi } from 'vitest';
import { brief, lazy, statusesOf, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const spends = (usage) => vi.fn(async ({ spend }) => spend(usage) ?? 'paid for');

test.each([
  ['totalTokens', { inputTokens: 40, outputTokens: 20 }],
  ['cost', { cost: 60 }],
])(
  'a spent %s budget keeps what was paid for, aborts the rest and calls nothing more',
  async (field, usage) => {
    const [slow, last, synthesize] = [vi.fn(untilAborted), vi.fn(), vi.fn()];
    const team = teamOf({ slow, a: spends(usage), b: spends(usage), last }, { concurrency: 2, synthesize });
    const outcome = await team.run(TICKET, { budget: { [field]: 100 } });

    expect(outcome).toMatchObject({
      status: 'partial',
      reason: { code: 'budget', message: expect.stringContaining(field) },
      usage: { [field]: 120 },
    });
    expect(statusesOf(outcome)).toEqual(['slow:cancelled', 'a:done', 'b:done', 'last:cancelled']);
    expect([slow.mock.calls[0][0].abortSignal.aborted, last.mock.calls, synthesize.mock.calls]).toEqual([
      true,
      [],
      [],
    ]);
  },
);

test('spending inside a step that is still running counts at once', async () => {
  const a = (args) => args.step('long', () => args.spend({ totalTokens: 500 }) ?? untilAborted(args));
  expect((await teamOf({ a }).run(TICKET, { budget: { totalTokens: 100 } })).status).toBe('partial');
});

test('refused digests are paid for', async () => {
  const digest = ({ spend }) => spend({ totalTokens: 7 }) ?? { delegate: [lazy('a')] };
  expect((await teamOf({ a: () => 1 }, { digest }).run(TICKET)).usage.totalTokens).toBe(21);
});

test('delegations is spent only when one more would start', async () => {
  const team = teamOf({ a: tick, b: tick, c: tick }, { concurrency: 1 });
  expect((await team.run(TICKET, { budget: { delegations: 3 } })).status).toBe('completed');
  expect(statusesOf(await team.run(TICKET, { budget: { delegations: 2 } }))).toEqual([
    'a:done',
    'b:done',
    'c:cancelled',
  ]);
});

test('a run tree stops at 256 delegations', async () => {
  const a = vi.fn();
  const digest = ({ round }) => ({
    delegate: Array.from({ length: 32 }, (_, n) => brief('a', { id: `r${round}n${n}` })),
    next: 'digest',
  });
  const outcome = await teamOf({ a }, { digest, routes: { deep: { maxRounds: 50 } } }).run(TICKET, {
    route: 'deep',
  });
  expect(outcome).toMatchObject({
    status: 'partial',
    reason: { message: expect.stringContaining('256 delegations') },
  });
  expect(a).toHaveBeenCalledTimes(256);
});

test.each([-1, Number.NaN, '5'])(
  'spending %j is refused, since it would switch a budget off',
  async (cost) => {
    expect((await teamOf({ a: spends({ cost }) }).run(TICKET)).results[0].error.code).toBe('invalid-usage');
  },
);

test.each([
  [
    'an unsafe escalation',
    ({ send }) => send({ type: 'signal.escalation', reason: 'unsafe', summary: 'A key' }),
    'blocked',
  ],
  [
    'a blocker at maxRoute',
    ({ send }) => send({ type: 'signal.confidence', level: 'blocker', summary: 'Stuck' }),
    'blocked',
  ],
  ['a failure', () => JSON.parse('broken'), 'failed'],
])('a spent budget does not hide %s', async (_, then, status) => {
  const a = (args) => args.spend({ cost: 5 }) ?? then(args);
  expect((await teamOf({ a }).run(TICKET, { route: 'deep', budget: { cost: 1 } })).status).toBe(status);
});

test('those that the delegations budget affords keep what they return at once', async () => {
  const outcome = await teamOf({ a: () => 1, b: () => 2, c: () => 3 }).run(TICKET, {
    budget: { delegations: 2 },
  });
  expect(statusesOf(outcome)).toEqual(['a:done', 'b:done', 'c:cancelled']);
});

test.each([
  [{ budget: { timeMs: 500 } }, {}, 'budget'],
  [{}, { timeoutMs: 500 }, 'timeout'],
])('time runs out though no timer gets to fire (%j, %j)', async (options, limits, code) => {
  let now = 0;
  const clock = { now: () => now, setTimer: () => () => {} };
  const execute = async ({ step }) => {
    while (now < 10_000)
      await step(`at ${now}`, () => {
        now += 100;
      });
  };
  expect(
    (await teamOf({ a: { execute, ...limits } }).run(TICKET, { clock, ...options })).results[0].error.code,
  ).toBe(code);
  expect(now).toBeLessThan(1000);
});

test('work that was only being verified when the budget ran out is kept, below the bar', async () => {
  const outcome = await teamOf({ a: spends({ cost: 5 }) }, { verify: untilAborted }).run(TICKET, {
    budget: { cost: 1 },
  });
  expect(outcome).toMatchObject({
    status: 'partial',
    results: [{ status: 'done', output: 'paid for', confidence: 'low' }],
  });
});

async function microtasks(count) {
  for (let left = count; left > 0; left--) await null;
}
const COUNTS = [0, 1, 2, 4, 6, 9, 20, 1000];

test.each(COUNTS)(
  'work that the delegations budget admitted finishes, after %i microtasks',
  async (count) => {
    const quick = () => microtasks(count).then(() => 1);
    const slow = () => quick().then(tick);
    const outcome = await teamOf({ quick, slow, extra: () => 3 }).run(TICKET, { budget: { delegations: 2 } });

    expect([outcome.status, outcome.reason.code]).toEqual(['partial', 'budget']);
    expect(statusesOf(outcome)).toEqual(['quick:done', 'slow:done', 'extra:cancelled']);
  },
);

test.each(COUNTS)(
  'an output is kept when it comes %i microtasks after the cost that spent the budget',
  async (count) => {
    const paid = async ({ spend }) => spend({ cost: 5 }) ?? microtasks(count).then(() => 'paid for');
    const inStep = ({ step, spend }) =>
      step('write', () => paid({ spend }), { kind: 'model' }).then((text) =>
        microtasks(count).then(() => text),
      );
    const run = (members, options) => teamOf(members, options).run(TICKET, { budget: { cost: 1 } });

    for (const a of [paid, inStep]) {
      const { results } = await run({ a, slow: untilAborted });
      expect(results).toMatchObject([{ status: 'done', output: 'paid for' }, { status: 'cancelled' }]);
      expect((await run({ a: () => 1 }, { synthesize: a })).output).toBe('paid for');
    }
    const digest = async (args) => ({ answer: await paid(args) });
    expect((await run({}, { digest })).output).toBe('paid for');
  },
);
