import { expect, test, vi } from 'vitest';
import { createActor, createMachine, fromPromise, setup, toPromise, waitFor } from 'xstate';
import { TICKET, teamOf } from '../teams.js';

const asks = async ({ ask, context }) => [await ask('go', { text: 'Go?' }), context];
const persist = (actor) => JSON.parse(JSON.stringify(actor.getPersistedSnapshot()));

const parentOf = (logic) =>
  setup({ actors: { logic } }).createMachine({
    initial: 'checking',
    states: {
      checking: {
        invoke: {
          id: 'check',
          src: 'logic',
          input: { task: TICKET, runId: 'r', scope: 'acme', context: 'PRIVATE' },
          onDone: 'done',
          onError: 'failed',
        },
      },
      done: {},
      failed: {},
    },
  });

async function persistWhileWaiting(parent) {
  const actor = createActor(parent).start();
  await waitFor(actor.getSnapshot().children.check, (snapshot) => snapshot.hasTag('waiting'));
  const snapshot = persist(actor);
  actor.stop();
  return snapshot;
}

test.each([
  ['team.logic', (logic) => logic],
  ['a copy from provide', (logic) => logic.provide({})],
])("a parent of %s is restored to the same run, with the team's default context", async (_name, adapt) => {
  const team = teamOf({ a: asks }, { context: 'default' });
  const parent = parentOf(adapt(team.logic));
  const snapshot = await persistWhileWaiting(parent);
  expect(snapshot.children.check.snapshot).toEqual({ status: 'active', runId: 'r', scope: 'acme' });

  const actor = createActor(parent, { snapshot }).start();
  const { check } = actor.getSnapshot().children;
  await waitFor(check, (state) => state.hasTag('waiting'));
  check.send({ type: 'question.answer', id: 'q1', answer: 'yes' });
  await waitFor(actor, (state) => state.matches('done'));
  expect(check.getSnapshot().output.output).toEqual({ a: ['yes', 'default'] });
});

test('team.logic alone is restored to its outcome', async () => {
  const a = vi.fn(() => 1);
  const { logic } = teamOf({ a });
  const actor = createActor(logic, { input: { task: TICKET } }).start();
  const outcome = await toPromise(actor);
  expect(await toPromise(createActor(logic, { snapshot: persist(actor) }).start())).toEqual(outcome);
  expect(a).toHaveBeenCalledOnce();
});

test.each([
  ['whose run is gone', (snapshot) => snapshot],
  ['that names no run', ({ status }) => ({ status })],
])("a snapshot %s reaches the parent's onError", async (_name, damage) => {
  const snapshot = await persistWhileWaiting(parentOf(teamOf({ a: asks }).logic));
  snapshot.children.check.snapshot = damage(snapshot.children.check.snapshot);
  const actor = createActor(parentOf(teamOf({ a: asks }).logic), { snapshot }).start();
  expect((await waitFor(actor, (state) => !state.matches('checking'))).value).toBe('failed');
});

test("the user's own machine gets the toolkit, and no inspector sees the context", async () => {
  const pay = vi.fn((key) => key.length);
  const logic = createMachine({
    context: ({ input }) => ({ ...input, pay: () => pay(input.context.key) }),
    initial: 'paying',
    states: {
      paying: {
        invoke: {
          src: fromPromise(async ({ input }) => {
            input.spend({ inputTokens: 3 });
            await input.step('pay', input.pay);
            await input.ask('go', { text: 'Go?' });
          }),
          input: ({ context }) => context,
          onDone: 'paid',
        },
      },
      paid: { type: 'final' },
    },
  });
  const seen = [];
  const inspect = ({ event, snapshot }) => seen.push(JSON.stringify([event, snapshot?.context]));
  const team = teamOf({ a: { logic } }, { context: { key: 'PRIVATE' }, inspect });
  const { runId } = await team.run(TICKET);
  const { status, results } = await team.resume(runId, { answers: { q1: true } });
  expect([status, results[0].actions]).toEqual(['completed', [{ name: 'pay', output: 7 }]]);
  expect(pay).toHaveBeenCalledOnce();
  expect(seen.join()).toContain('Migration 0042');
  expect(seen.join()).not.toContain('PRIVATE');
});
