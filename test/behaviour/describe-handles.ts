import { randomUUID } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { deleteRuns, listRuns, readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import * as z from 'zod';
import { brief, innerTeamOf, statusesOf, TICKET, teamOf, untilAborted } from '../teams.js';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });
const codeOf = (promise) =>
  promise.then(
    () => 'resolved',
    ({ code }) => code,
  );
const asks = ({ ask }) => ask('refund', { text: 'How many cents?', schema: z.number() });

async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** A promise that the test resolves, and that tells when it was first waited for. */
function gate() {
  const state = { waiting: 0, open: undefined };
  const opened = new Promise((resolve) => {
    state.open = resolve;
  });
  return Object.assign(state, {
    pass() {
      state.waiting++;
      return opened;
    },
    reached: () => eventually(() => expect(state.waiting).toBeGreaterThan(0)),
  });
}

/**
 * What a run's handle does on every backend. `host.store()` gives a store, and `host.reopen(store)` another object
 * on the same data, which shares nothing in memory with the first. `host.serve(team)` gives `start` and `attach`.
 */
export function describeHandles(where: string, host) {
  async function serve(members, options = {}) {
    const store = await host.store();
    const name = `team-${randomUUID()}`;
    const team = await host.serve(teamOf(members, { ...options, name, store }));
    const other = teamOf(members, { ...options, name, store: await host.reopen(store) });
    return { team, other, store, name };
  }
  const firstQuestion = async (run) => {
    await eventually(async () => expect((await run.describe()).questions).not.toEqual([]));
    return (await run.describe()).questions[0];
  };

  describe(`a run's handle ${where}`, () => {
    test('start resolves once the run is stored, and every reader gets each stored event once, in order', async () => {
      const work = gate();
      const { team, other, store } = await serve({ a: () => work.pass() });
      const run = await team.start(TICKET, { scope: 'acme', metadata: { order: 1142 } });
      expect(await run.describe()).toMatchObject({
        status: 'running',
        stalled: false,
        metadata: { order: 1142 },
      });

      const far = other.attach(run.runId, { scope: 'acme' });
      const reading = Promise.all([
        collect(run.events()),
        collect(far.events()),
        collect(far.events({ after: 3 })),
      ]);
      await work.reached();
      work.open('done');
      const read = await reading;
      const { events, outcome } = await readTrace(store, run.runId, { scope: 'acme' });
      expect(read).toEqual([events, events, events.slice(3)]);
      expect([await run.outcome(), await far.outcome()]).toEqual([outcome, outcome]);
      expect(outcome.output).toEqual({ a: 'done' });
      expect(await collect(far.events({ after: events.at(-1).seq }))).toEqual([]);
    });

    test('a reader that leaves does not touch the run', async () => {
      const work = gate();
      const { team } = await serve({ a: () => work.pass() });
      const run = await team.start(TICKET);
      for await (const _event of run.events()) break;
      const leaving = new AbortController();
      const reading = collect(run.events({ abortSignal: leaving.signal }));
      await work.reached();
      leaving.abort();
      await reading;
      work.open(1);
      expect((await run.outcome()).status).toBe('completed');
    });

    test('a wrong id, scope or cursor is refused by name', async () => {
      const { team, store } = await serve({ a: asks });
      const { runId, outcome } = await team.start(TICKET, { scope: 'acme' });
      await outcome();
      for (const run of [
        team.attach(runId),
        team.attach(runId, { scope: 'rival' }),
        team.attach('none', { scope: 'acme' }),
      ]) {
        const uses = [
          run.outcome(),
          collect(run.events()),
          run.describe(),
          run.answer('q1', 1),
          run.steer('No.'),
          run.cancel(),
        ];
        expect(await Promise.all(uses.map(codeOf))).toEqual(Array(6).fill('run-not-found'));
      }
      await expect(collect(team.attach(runId, { scope: 'acme' }).events({ after: -1 }))).rejects.toThrow(
        /after/,
      );
      await expect(collect(team.attach(runId, { scope: 'acme' }).events({ after: 9999 }))).rejects.toThrow(
        /after/,
      );
      await expect(listRuns(store, { cursor: 'page 2' })).rejects.toThrow(/cursor/);
      await expect(team.start(TICKET, { scope: 'acme', runId })).rejects.toMatchObject({
        code: 'run-exists',
      });
      expect((await outcome()).status).toBe('waiting');
    });

    test('an answer reaches a run while other specialists work, and a wrong one changes nothing', async () => {
      const work = gate();
      const { team, other } = await serve({
        a: asks,
        b: ({ spend }) => {
          spend({ inputTokens: 7 });
          return work.pass();
        },
      });
      const run = await team.start(TICKET);
      const far = other.attach(run.runId);
      const { id } = await firstQuestion(far);
      await eventually(async () => expect((await far.describe()).usage.totalTokens).toBe(7));

      expect(await codeOf(far.answer('q9', 1))).toBe('unknown-question');
      expect(await codeOf(far.answer(id, 'many'))).toBe('invalid-answer');
      await far.answer(id, 250);
      expect([await codeOf(far.answer(id, 250)), await codeOf(run.answer(id, 1))]).toEqual([
        'resolved',
        'already-answered',
      ]);
      expect(await far.describe()).toMatchObject({ status: 'running', questions: [] });
      work.open('done');
      expect((await far.outcome()).output).toEqual({ a: 250, b: 'done' });
      expect(work.waiting).toBe(1);
    });

    test('of several answers at once to a waiting run, exactly one valid one is taken', async () => {
      const { team, other } = await serve({ a: asks });
      const run = await team.start(TICKET);
      const [{ id }] = (await run.outcome()).questions;
      const far = other.attach(run.runId);
      const codes = await Promise.all(
        [far.answer(id, 'many'), run.answer(id, 1), far.answer(id, 2)].map(codeOf),
      );
      expect(codes.slice(1).sort()).toEqual(['already-answered', 'resolved']);
      expect(['invalid-answer', 'already-answered']).toContain(codes[0]);
      expect((await run.outcome()).output).toEqual({ a: codes.indexOf('resolved') });
    });

    test('a correction lets a begun action finish, starts no other, and costs no round', async () => {
      const refund = gate();
      const email = vi.fn();
      const digest = vi.fn(({ task }) => ({ delegate: [brief('a', { angle: task.corrections.join() })] }));
      const a = async ({ step, earlier }) => {
        if (earlier.length > 0) return earlier;
        await step('refund', refund.pass, { input: { order: 1142 } });
        await step('email', email);
      };
      const { team, other, store } = await serve({ a }, { digest, maxRoute: 'fast' });
      const run = await team.start(TICKET);
      await refund.reached();
      await other.attach(run.runId).steer('Send no email.');
      await new Promise((resolve) => setTimeout(resolve, 500));
      refund.open('refunded');

      const outcome = await run.outcome();
      const actions = [{ name: 'refund', input: { order: 1142 }, output: 'refunded' }];
      expect(outcome).toMatchObject({ status: 'completed', route: 'fast', output: { a: actions } });
      expect(digest.mock.lastCall[0]).toMatchObject({
        task: { ticket: TICKET, corrections: ['Send no email.'] },
        results: [{ status: 'cancelled', error: { code: 'steered' }, actions }],
      });
      expect(email).not.toHaveBeenCalled();
      assertInvariants((await readTrace(store, run.runId)).events);
      expect(await codeOf(run.steer('Too late.'))).toBe('run-ended');
    });

    test('a correction withdraws the questions of a waiting run, and stops nested teams', async () => {
      const digest = ({ task }) =>
        task.corrections.length ? { answer: task.corrections } : { delegate: [brief('inner')] };
      const { team } = await serve({ inner: innerTeamOf({ a: asks }) }, { digest });
      const run = await team.start(TICKET);
      const [{ id }] = (await run.outcome()).questions;
      expect(await codeOf(run.steer(' '))).toBe('invalid-task');
      await run.steer('Never mind.');
      expect(await run.outcome()).toMatchObject({ status: 'completed', output: ['Never mind.'] });
      expect(await codeOf(run.answer(id, 1))).toBe('unknown-question');
    });

    test.each([
      [
        'running',
        untilAborted,
        (run) => eventually(async () => expect((await run.describe()).status).toBe('running')),
      ],
      ['waiting', asks, (run) => run.outcome()],
    ])('cancel ends a %s run for good', async (_status, a, reach) => {
      const { team, other } = await serve({ a });
      const run = await team.start(TICKET);
      await reach(run);
      await other.attach(run.runId).cancel();
      const outcome = await run.outcome();
      expect(outcome.status).toBe('cancelled');
      expect(statusesOf(outcome)).not.toContain('a:done');
      await run.cancel();
      expect(await run.describe()).toMatchObject({ status: 'cancelled', questions: [] });
    });

    test('runs are listed by page, found by their words, and pruned once they have ended', async () => {
      const { team, store, name } = await serve({ a: (args) => (args.constraints.length ? asks(args) : 1) });
      const scope = randomUUID();
      const tickets = [{ ticket: 'Is the Zürich launch safe?', constraints: ['Ask first'] }, TICKET, TICKET];
      const ids = [];
      for (const ticket of tickets) {
        const run = await team.start(ticket, { scope });
        ids.push((await run.outcome()).runId);
      }
      const idsOf = async (filter) =>
        (await listRuns(store, { team: name, ...filter })).runs.map(({ runId }) => runId);
      const first = await listRuns(store, { scope, limit: 2 });
      const second = await listRuns(store, { scope, limit: 2, cursor: first.cursor });
      expect([...first.runs, ...second.runs].map(({ runId }) => runId).sort()).toEqual(ids.toSorted());
      expect(second.cursor).toBeUndefined();
      expect([await idsOf({ status: 'waiting' }), await idsOf({ text: 'launch zürich' })]).toEqual([
        [ids[0]],
        [ids[0]],
      ]);
      expect(await idsOf({ stalled: true })).toEqual([]);

      expect(await deleteRuns(store, { scope, endedBefore: new Date(0) })).toBe(0);
      expect(await deleteRuns(store, { scope, endedBefore: Date.now() + 1000 })).toBe(2);
      expect(await idsOf({})).toEqual([ids[0]]);
    });
  });
}
