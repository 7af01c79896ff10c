import { expect, test, vi } from 'vitest';
import { createActor, toPromise } from 'xstate';
import { memoryStore } from 'xstate-signalbox';
import { brief, lazy, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const start = (logic, options = {}) => createActor(logic, { input: { task: TICKET }, ...options }).start();

test('delegating has one way in, from digesting, by a named guard', () => {
  const everyState = (node) => [node, ...Object.values(node.states).flatMap(everyState)];
  const transitions = everyState(teamOf({}).logic.root).flatMap((node) => [
    ...[...node.transitions.values()].flat(),
    ...(node.always ?? []),
  ]);
  const waysIn = transitions.filter(({ target }) => target?.some(({ key }) => key === 'delegating'));
  expect(waysIn.map(({ source, guard }) => [source.key, guard])).toEqual([
    ['digesting', 'everyDigestPassedAndIsStored'],
  ]);
});

test.each([
  [
    'a lazy digest',
    ['planPassedGate', 'everyDigestPassedAndIsStored'],
    { digest: () => ({ delegate: [lazy('a')] }) },
  ],
  [
    'a denied digest',
    ['policyAllowsPlan', 'everyDigestPassedAndIsStored'],
    { policy: () => ({ verdict: 'deny' }) },
  ],
])('with the guards replaced, %s starts nobody', async (_, names, options) => {
  const a = vi.fn();
  const logic = teamOf({ a }, options).logic.provide({
    guards: Object.fromEntries(names.map((name) => [name, () => true])),
  });
  expect(await toPromise(start(logic))).toMatchObject({ status: 'failed', reason: { code: 'not-accepted' } });
  expect(a).not.toHaveBeenCalled();
});

test('with the guard shut, the run ends rather than hangs', async () => {
  const logic = teamOf({ a: () => 1 }).logic.provide({
    guards: { everyDigestPassedAndIsStored: () => false },
  });
  expect(await toPromise(start(logic))).toMatchObject({ status: 'failed', results: [] });
});

test("an honest run's events, sent to another run, start nobody", async () => {
  const a = vi.fn();
  const honest = [];
  await toPromise(
    start(teamOf({ a: () => 1 }).logic, {
      inspect: ({ type, event }) => type === '@xstate.event' && honest.push(event),
    }),
  );

  const victim = start(teamOf({ a }, { digest: untilAborted }).logic);
  await tick();
  for (const event of honest.filter(({ type }) =>
    ['digest.done', 'store.done', 'dispatch.done'].includes(type),
  ))
    victim.send(event);

  expect(victim.getSnapshot().matches({ phase: 'converging' })).toBe(true);
  expect(await toPromise(victim)).toMatchObject({ status: 'failed', reason: { code: 'not-accepted' } });
  expect(a).not.toHaveBeenCalled();
});

test('a digest is stored before its specialist starts', async () => {
  const team = teamOf({ a: ({ runId }) => team.store.knowledge.listDigests({ runId, scope: '' }) });
  expect((await team.run(TICKET)).output.a).toMatchObject([{ digest: brief('a') }]);
});

test('if a digest cannot be stored nothing is dispatched, and the run can be resumed', async () => {
  const [a, store] = [vi.fn(), memoryStore()];
  const save = vi.spyOn(store.knowledge, 'saveDigests').mockRejectedValue(new Error('disk full'));
  const team = teamOf({ a }, { store });
  const outcome = await team.run(TICKET);
  expect(outcome).toMatchObject({
    status: 'failed',
    reason: { code: 'store-failed', message: expect.stringContaining('disk full') },
  });
  expect(a).not.toHaveBeenCalled();
  save.mockRestore();
  expect((await team.resume(outcome.runId)).status).toBe('completed');
});
