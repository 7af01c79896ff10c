import { expect, test } from 'vitest';
import { memoryStore, readTrace } from 'xstate-signalbox';
import * as z from 'zod';
import { brief, innerTeamOf, TICKET, teamOf } from '../teams.js';

const asks = async ({ ask, step }) => [await step('look', () => 'looked'), await ask('go', { text: 'Go?' })];
const answers = { q1: true };

/** Leaves a run waiting, and returns a maker of later releases of its team. */
async function leaveWaiting(members, options = {}) {
  const store = memoryStore();
  const { runId } = await teamOf(members, { ...options, store }).run(TICKET);
  const read = async () => [
    await readTrace(store, runId),
    await store.journal.readEntries({ runId, scope: '' }),
  ];
  return { runId, read, release: (next, changes = {}) => teamOf(next, { ...options, ...changes, store }) };
}

test.each([
  ['a specialist is gone', { a: asks }, { b: asks }, /specialist "a" of the team "release-check"/],
  [
    'a nested specialist is gone',
    { a: innerTeamOf({ b: asks }) },
    { a: innerTeamOf({ c: asks }) },
    /"b" of the team "inner-1"/,
  ],
  [
    'a nested team has become a function',
    { a: innerTeamOf({ b: asks }) },
    { a: asks },
    /no longer a nested team/,
  ],
  [
    'a standing output does not fit a new schema',
    { a: asks, b: () => 'text' },
    { a: asks, b: { execute: () => 1, outputSchema: z.number() } },
    /output of "b" .* does not fit/,
  ],
])('when %s, the run is left as it was for the old code', async (_name, before, after, message) => {
  const { runId, read, release } = await leaveWaiting(before);
  const stored = await read();
  const refusal = { code: 'team-changed', message: expect.stringMatching(message) };
  await expect(release(after).resume(runId, { answers })).rejects.toMatchObject(refusal);
  await expect(release(after).attach(runId).answer('q1', true)).rejects.toMatchObject(refusal);
  await expect(release(after).attach(runId).steer('Stop.')).rejects.toMatchObject(refusal);
  expect(await read()).toEqual(stored);
  expect((await release(before).resume(runId, { answers })).status).toBe('completed');
});

test('a plan that waits for approval needs its specialists too', async () => {
  const { runId, release } = await leaveWaiting({ a: () => 1 }, { policy: () => ({ verdict: 'ask' }) });
  await expect(release({ b: () => 1 }).resume(runId, { answers })).rejects.toMatchObject({
    code: 'team-changed',
  });
});

test('a finished specialist may be gone, and a transformed output is not checked against the same schema', async () => {
  const length = (text) => ({
    execute: () => 'four',
    outputSchema: z
      .string()
      .describe(text)
      .transform((value) => value.length),
  });
  const { runId, release } = await leaveWaiting({ a: asks, b: length('Old words'), c: () => 1 });
  const { output } = await release({ a: asks, b: length('New words') }).resume(runId, { answers });
  expect(output).toEqual({ a: ['looked', true], b: 4, c: 1 });
});

test('a run that this code cannot finish can still be cancelled', async () => {
  const { runId, release } = await leaveWaiting({ a: asks });
  const run = release({ b: asks }).attach(runId);
  await run.cancel();
  expect((await run.outcome()).status).toBe('cancelled');
});

test('renamed carries a run over, at any depth: results have the new name and keep their id', async () => {
  const twice = async (args) => [await asks(args), await args.ask('sure', { text: 'Sure?' })];
  const { runId, release } = await leaveWaiting({ billing: innerTeamOf({ cashier: twice }) });
  const payments = innerTeamOf({ teller: twice }, { renamed: { cashier: 'teller' } });
  const team = release(
    { payments },
    { renamed: { billing: 'payments' }, digest: () => ({ delegate: [brief('payments')] }) },
  );
  await team.resume(runId, { answers });
  const { status, results } = await team.resume(runId, { answers: { q2: 'yes' } });
  expect(status).toBe('completed');
  expect(results).toMatchObject([
    { id: 'billing', specialist: 'payments', output: { cashier: [['looked', true], 'yes'] } },
  ]);
});

test.each([[{ a: 'b' }], [{ old: 'nobody' }]])('renamed %j is refused', (renamed) => {
  expect(() => teamOf({ a: asks, b: asks }, { renamed })).toThrow(/Invalid team: renamed/);
});

test('an answer is kept for later if the new code asks something else first', async () => {
  const { runId, release } = await leaveWaiting({ a: asks });
  const run = release({
    a: async (args) => [await args.ask('first', { text: 'Who?' }), await asks(args)],
  }).attach(runId);
  await run.answer('q1', true);
  expect((await run.describe()).questions).toMatchObject([{ id: 'q2' }]);
  await run.answer('q2', 'me');
  expect((await run.outcome()).output).toEqual({ a: ['me', ['looked', true]] });
});
