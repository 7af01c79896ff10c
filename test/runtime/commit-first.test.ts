import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createActor, toPromise } from 'xstate';
import { memoryStore } from 'xstate-signalbox';
import { brief, TICKET, teamOf } from '../teams.js';

/** A store that writes at once and replies late. `confirmed` tells only of commits that have returned. */
function slowStore() {
  const store = memoryStore();
  const batches = [];
  const replyLate = (write) => async (target, batch) => {
    const copy = structuredClone(batch);
    const reply = await write(target, batch);
    await sleep(5);
    batches.push(copy);
    return reply;
  };
  const { create, append } = store.journal;
  const confirmed = {
    event: (type: string) => batches.flatMap(({ events }) => events).filter((event) => event.type === type),
    entry: (text: string) => batches.some(({ entries }) => JSON.stringify(entries).includes(text)),
  };
  const journal = { ...store.journal, create: replyLate(create), append: replyLate(append) };
  return { store: { ...store, journal }, confirmed };
}

test('no function is called until the commit that led to it has returned', async () => {
  const { store, confirmed } = slowStore();
  const seen = {};
  const team = teamOf(
    {
      a() {
        seen.execute = confirmed.event('delegation.started').length;
        return 'output-of-a';
      },
    },
    {
      store,
      digest() {
        seen.digest = confirmed.event('phase.changed').at(-1)?.phase;
        return { delegate: [brief('a')] };
      },
      verify() {
        seen.verify = confirmed.entry('output-of-a');
        return { unmet: [] };
      },
      synthesize() {
        seen.synthesize = confirmed.event('delegation.finished').length;
      },
    },
  );
  await team.run(TICKET);
  expect(seen).toEqual({ digest: 'digesting', execute: 1, verify: true, synthesize: 1 });
});

test('a step resolves only when the commit of its result has returned', async () => {
  const { store, confirmed } = slowStore();
  const a = ({ step }) =>
    Promise.all(
      ['first', 'second', 'third'].map(async (name, index) =>
        confirmed.entry(await step(name, () => sleep(index * 3, `result-of-${name}`))),
      ),
    );
  expect((await teamOf({ a }, { store }).run(TICKET)).output).toEqual({ a: [true, true, true] });
});

test('a specialist hears a signal only when its commit has returned', async () => {
  const { store, confirmed } = slowStore();
  const a = ({ send }) => send({ type: 'signal.attention', to: 'b', summary: 'The cron moved' });
  const b = async ({ inbox }) => [(await inbox.wait(30_000)).length, confirmed.event('signal.routed').length];
  expect((await teamOf({ a, b }, { store }).run(TICKET)).output.b).toEqual([1, 1]);
});

test('a function gets an answer only when its commit has returned', async () => {
  const { store, confirmed } = slowStore();
  const a = async ({ ask }) => confirmed.entry(await ask('go', { text: 'Ship it?' }));
  // `b` works until `a` has finished, so the run does not wait and the answer reaches the call that asked.
  let finishB;
  const b = () =>
    new Promise((resolve) => {
      finishB = resolve;
    });
  const actor = createActor(teamOf({ a, b }, { store }).logic, { input: { task: TICKET } });
  actor.on('question.asked', ({ question }) =>
    actor.send({ type: 'question.answer', id: question.id, answer: 'ship-on-monday' }),
  );
  actor.on('delegation.finished', () => finishB());
  expect((await toPromise(actor.start())).output.a).toBe(true);
});

test('a listener hears an event, and the caller the outcome, only when its commit has returned', async () => {
  const { store, confirmed } = slowStore();
  const [early, inTime] = [[], []];
  const onEvent = ({ type, seq }) =>
    (confirmed.event(type).some((event) => event.seq === seq) ? inTime : early).push(type);
  await teamOf({ a: () => 1, b: () => sleep(2) }, { store }).run(TICKET, { onEvent });

  expect(confirmed.event('run.finished')).toHaveLength(1);
  expect(early).toEqual([]);
  expect(inTime).toEqual(expect.arrayContaining(['run.started', 'delegation.finished', 'run.finished']));
});

test("a step's spending is stored in the same commit as its result", async () => {
  const pay = async (spend) => spend({ inputTokens: 11 });
  const team = teamOf({ a: ({ step, spend }) => step('pay', async () => await pay(spend)) });
  const append = vi.spyOn(team.store.journal, 'append');
  await team.run(TICKET);
  const batches = append.mock.calls.map(([, { entries }]) => entries.map(({ type }) => type));
  expect(batches).toContainEqual(['spend', 'step']);
});
