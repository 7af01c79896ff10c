import { expect, test, vi } from 'vitest';
import { brief, innerTeamOf, TICKET, teamOf, untilAborted } from '../teams.js';

const refund = ({ step }, order = 7) => step('refund', () => `receipt ${order}`, { input: { order } });
const refunded = (order = 7) => ({ name: 'refund', input: { order }, output: `receipt ${order}` });
const earlierOf = (execute) => execute.mock.calls.map(([{ earlier }]) => earlier);

/** Briefs these specialists anew in each of `rounds` passes. */
const passes =
  (rounds, ...names) =>
  ({ round }) => ({
    delegate: names.map((name) => brief(name, { angle: `Pass ${round}.` })),
    next: round < rounds ? 'digest' : 'synthesize',
  });

test("a result lists its steps in order, with long values cut and without a model's calls", async () => {
  async function billing(args) {
    await args.step('think', () => 'thoughts', { kind: 'model' });
    await refund(args);
    await args.step('mail', () => Promise.reject(new Error('No such address'))).catch(() => {});
    return (await args.step('export', () => 'row\n'.repeat(50_000))).length;
  }
  const [{ actions, output }] = (await teamOf({ billing }).run(TICKET)).results;

  expect(actions).toEqual([
    refunded(),
    { name: 'mail', error: 'No such address' },
    { name: 'export', output: expect.stringMatching(/^row\nrow/) },
  ]);
  expect(actions[2].output.length).toBeLessThan(5000);
  expect(output).toBe(200_000);
});

test('a step that had begun when its run was cancelled is unfinished', async () => {
  const controller = new AbortController();
  const hang = (args) => controller.abort() ?? untilAborted(args);
  const billing = async (args) => [await refund(args), await args.step('mail', () => hang(args))];
  const { results } = await teamOf({ billing }).run(TICKET, { abortSignal: controller.signal });

  expect(results).toMatchObject([{ status: 'cancelled' }]);
  expect(results[0].actions).toEqual([refunded(), { name: 'mail', unfinished: true }]);
});

test('digest and the next delegation learn what a failed one did, also of a step that timed out', async () => {
  const execute = vi
    .fn(() => 'done')
    .mockImplementationOnce(async (args) => [
      await refund(args),
      await args.step('mail', () => untilAborted(args)),
    ]);
  const timers = new Set();
  const clock = {
    now: () => 0,
    setTimer(ms, fire) {
      if (ms === 5000) timers.add(fire);
      return () => timers.delete(fire);
    },
  };
  const around = (_call, next) => next();
  around.step = ({ name }, next) => {
    const running = next();
    if (name === 'mail') for (const fire of timers) fire();
    return running;
  };
  const digest = vi.fn(passes(2, 'billing'));
  await teamOf({ billing: { execute, timeoutMs: 5000 } }, { digest }).run(TICKET, { clock, around });

  const actions = [refunded(), { name: 'mail', unfinished: true }];
  expect(digest.mock.calls[1][0].results).toMatchObject([{ status: 'failed', actions }]);
  expect(earlierOf(execute)).toEqual([[], actions]);
});

test("earlier holds every superseded pass of that specialist, and nothing of another's", async () => {
  let order = 0;
  const billing = vi.fn((args) => refund(args, ++order));
  const audit = vi.fn(() => 'fine');
  await teamOf({ billing, audit }, { digest: passes(3, 'billing', 'audit') }).run(TICKET);

  expect(earlierOf(billing)).toEqual([[], [refunded(1)], [refunded(1), refunded(2)]]);
  expect(earlierOf(audit)).toEqual([[], [], []]);
});

test('work that still stands is not earlier', async () => {
  const billing = vi.fn(refund);
  const digest = ({ round }) => ({
    delegate: [brief('billing', { id: `order${round}`, angle: `Pass ${round}.` })],
    next: round < 2 ? 'digest' : 'synthesize',
  });
  await teamOf({ billing }, { digest }).run(TICKET);

  expect(earlierOf(billing)).toEqual([[], []]);
});

test('in a nested team that is briefed again, each specialist gets its own earlier actions', async () => {
  const [billing, audit] = [vi.fn((args) => refund(args, 1)), vi.fn(() => 'fine')];
  const namesake = vi.fn((args) => refund(args, 2));
  const office = innerTeamOf({ desk: innerTeamOf({ billing, audit }, { depth: 2 }) });
  const team = teamOf({ office, billing: namesake }, { digest: passes(2, 'office', 'billing') });
  const { results } = await team.run(TICKET);

  expect(earlierOf(billing)).toEqual([[], [refunded(1)]]);
  expect(earlierOf(audit)).toEqual([[], []]);
  expect(earlierOf(namesake)).toEqual([[], [refunded(2)]]);
  expect(results.find(({ id }) => id === 'office').actions).toEqual([refunded(1)]);
});

test('earlier and actions are the same after a wait', async () => {
  const billing = vi.fn((args) =>
    args.earlier.length ? args.ask('again', { text: 'Again?' }) : refund(args),
  );
  const team = teamOf({ billing }, { digest: passes(2, 'billing') });
  const { runId } = await team.run(TICKET);
  const { results } = await team.resume(runId, { answers: { q1: false } });

  expect(earlierOf(billing)).toEqual([[], [refunded()], [refunded()]]);
  expect(results.map(({ actions }) => actions)).toEqual([[refunded()], []]);
});

test('digest gets the usage so far and the budget, which a resume may raise', async () => {
  const seen = [];
  function digest(args) {
    seen.push([args.usage.cost, args.budget]);
    args.spend({ cost: 1 });
    return passes(2, 'billing')(args);
  }
  const billing = vi.fn(({ ask }) => ask('go', { text: 'Go?' }));
  const team = teamOf({ billing }, { digest, verify: ({ spend }) => spend({ cost: 2 }) ?? { unmet: [] } });
  const { runId } = await team.run(TICKET, { budget: { cost: 10, delegations: 5 } });
  await team.resume(runId, { answers: { q1: true }, budget: { cost: 20 } });

  expect(seen).toEqual([
    [0, { cost: 10, delegations: 5 }],
    [3, { cost: 20, delegations: 5 }],
  ]);
});
