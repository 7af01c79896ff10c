import { expect, onTestFinished, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { listRuns, memoryStore, readTrace, SignalboxError, supervise } from 'xstate-signalbox';
import { manualClock } from 'xstate-signalbox/testing';
import { brief, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const never = () => new Promise(() => {});

function supervising(teams, options) {
  const supervisor = supervise(teams, options);
  onTestFinished(() => supervisor.drain({ timeoutMs: 0 }));
  return supervisor;
}

/** Leaves a run as a process that died in its specialist would. */
async function stall(store, options, members = ['a']) {
  const work = vi.fn(never);
  const { logic } = teamOf(Object.fromEntries(members.map((name) => [name, work])), { store });
  const actor = createActor(logic, { input: { task: TICKET, ...options } }).start();
  await eventually(() => expect(work).toHaveBeenCalled());
  actor.stop();
  await tick();
}

test('stalled runs are resumed with their context, a bounded number at a time, also later ones', async () => {
  const store = memoryStore();
  for (const runId of ['r1', 'r2', 'r3'])
    await stall(store, { runId, scope: 'acme', metadata: { user: runId } });
  expect((await listRuns(store, { stalled: true })).runs).toHaveLength(3);

  const running = { now: 0, most: 0 };
  async function a({ context }) {
    running.most = Math.max(running.most, ++running.now);
    await new Promise((resolve) => setTimeout(resolve, 20));
    running.now--;
    return context;
  }
  const team = teamOf({ a }, { store });
  supervising(team, { concurrency: 2, context: async ({ scope, metadata }) => `${scope}/${metadata.user}` });
  await stall(store, { runId: 'r4', scope: 'acme', metadata: { user: 'r4' } });
  for (const runId of ['r1', 'r2', 'r3', 'r4'])
    expect((await team.attach(runId, { scope: 'acme' }).outcome()).output).toEqual({ a: `acme/${runId}` });
  expect(running.most).toBe(2);
});

test('a run that this code cannot finish is reported once and left, and holds up no other', async () => {
  const store = memoryStore();
  await stall(store, { runId: 'fits' });
  await stall(store, { runId: 'changed' }, ['gone']);
  const before = await readTrace(store, 'changed');
  const onError = vi.fn();
  const team = teamOf({ a: () => 1 }, { store });
  supervising(team, { onError, concurrency: 1 });
  await team.attach('fits').outcome();
  await stall(store, { runId: 'later' });
  await team.attach('later').outcome();
  expect(onError.mock.calls).toMatchObject([[{ code: 'team-changed' }, { runId: 'changed' }]]);
  expect(await readTrace(store, 'changed')).toEqual(before);
});

test('a command that was stored for a waiting run, by a process that then died, is taken', async () => {
  const team = teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) });
  const { runId } = await team.run(TICKET);
  await team.store.commands.add({
    runId,
    scope: '',
    id: 'c1',
    command: { type: 'question.answer', id: 'q1', answer: 7 },
  });
  supervising(team);
  await eventually(async () =>
    expect((await readTrace(team.store, runId)).outcome?.output).toEqual({ a: 7 }),
  );
  expect(await team.store.commands.list({ teams: [team.name] })).toEqual([]);
});

test.each([
  ['with no progress ends in crash-loop', () => {}, { status: 'failed', reason: { code: 'crash-loop' } }, 2],
  [
    'after progress each time goes on',
    (step, calls) => step(`step ${calls}`, () => 1),
    { status: 'completed' },
    5,
  ],
])('a run that stalls three times %s', async (_name, work, ending, resumes) => {
  const store = memoryStore();
  await stall(store, { runId: 'r' });
  let lease;
  const { acquire } = store.journal;
  store.journal.acquire = async (run) => (lease = await acquire(run));
  const a = vi.fn(async ({ step }) => {
    await work(step, a.mock.calls.length);
    if (a.mock.calls.length === 5) return;
    await store.journal.release(lease);
    await never();
  });
  // Each supervisor stands for a new process, since the last one still waits for its specialist.
  const team = teamOf({ a }, { store });
  for (let calls = 0; calls < resumes; calls++) {
    supervising(teamOf({ a }, { store: { ...store } }), { onError: () => {}, concurrency: 1 });
    await eventually(() => expect(a.mock.calls.length).toBeGreaterThan(calls));
  }
  supervising(team);
  expect(await team.attach('r').outcome()).toMatchObject(ending);
  expect(a).toHaveBeenCalledTimes(resumes);
});

test('drain lets a step finish, starts nothing new, and hands the run over with no ending stored', async () => {
  const store = memoryStore();
  let finish;
  const first = vi.fn(() => new Promise((resolve) => (finish = resolve)));
  const second = vi.fn(() => 2);
  const a = async ({ step }) => [await step('first', first), await step('second', second)];
  const team = teamOf({ a }, { store });
  const supervisor = supervise(team);
  const running = team.run(TICKET, { runId: 'r' });
  await eventually(() => expect(first).toHaveBeenCalled());
  const following = team.attach('r').outcome();

  const draining = supervisor.drain();
  expect(await team.run(TICKET, { runId: 'late' })).toMatchObject({ reason: { code: 'suspended' } });
  finish(1);
  await draining;
  expect(await running).toMatchObject({ status: 'failed', reason: { code: 'suspended' } });
  expect(second).not.toHaveBeenCalled();
  expect(await team.attach('r').describe()).toMatchObject({ status: 'running', stalled: true });

  await team.attach('late').cancel();
  await team.resume('r');
  expect((await following).output).toEqual({ a: [1, 2] });
  expect(first).toHaveBeenCalledOnce();
});

test('a command that is sent during a drain is left to another process', async () => {
  const store = memoryStore();
  const release = (who, own) =>
    teamOf({ a: async ({ ask }) => [await ask('go', { text: 'Go?' }), who] }, { store: own });
  const old = release('old', store);
  const run = old.attach((await old.run(TICKET)).runId);
  const draining = supervise(old).drain();
  const answering = run.answer('q1', true);
  await draining;
  await eventually(async () => expect(await store.commands.list({ teams: [old.name] })).toHaveLength(1));
  supervising(release('new', { ...store }));
  await answering;
  expect((await run.outcome()).output).toEqual({ a: [true, 'new'] });
});

test("a starter's handle hears that its store failed, and later of the resumed run's ending", async () => {
  const team = teamOf({ a: () => 1 });
  const failure = new SignalboxError('store-failed', 'The disk is full.', { retryable: false });
  vi.spyOn(team.store.journal, 'append').mockRejectedValueOnce(failure);
  const run = await team.start(TICKET);
  expect((await run.outcome()).reason.code).toBe('store-failed');
  await team.resume(run.runId);
  expect((await run.outcome()).status).toBe('completed');
});

test('drain aborts a step at its timeout, and work outside steps at once', async () => {
  const begun = vi.fn(untilAborted);
  const team = teamOf({ a: (args) => args.step('slow', () => begun(args)), b: untilAborted });
  const running = team.run(TICKET);
  await eventually(() => expect(begun).toHaveBeenCalled());
  await supervise(team).drain({ timeoutMs: 20 });
  expect((await running).reason.code).toBe('suspended');
});

test('after a correction an action gets 10 seconds, and is then listed as unfinished', async () => {
  const clock = manualClock();
  const digest = ({ results }) =>
    results.length ? { answer: results[0].actions } : { delegate: [brief('a')] };
  const team = teamOf({ a: ({ step }) => step('refund', never) }, { digest, clock });
  const run = await team.start(TICKET);
  await clock.advance(0);
  await run.steer('Do not refund.');
  await clock.advance(9999);
  expect((await run.describe()).status).toBe('running');
  await clock.advance(1);
  expect((await run.outcome()).output).toEqual([{ name: 'refund', unfinished: true }]);
});

test('progress is heard in the driving process, in order among the stored events', async () => {
  const team = teamOf({ a: ({ progress }) => progress('Reading') });
  const heard = [];
  const run = await team.start(TICKET, { onEvent: (event) => heard.push(event) });
  const read = [];
  for await (const event of run.events()) read.push(event);
  expect(read).toEqual(heard);
  expect(read.map(({ type }) => type)).toContain('progress');
});

test('any number of followers share one query', async () => {
  const team = teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) });
  const ids = await Promise.all([1, 2, 3].map(async () => (await team.run(TICKET)).runId));
  const poll = vi.spyOn(team.store.journal, 'poll');
  await Promise.all(Array.from({ length: 300 }, (_, index) => team.attach(ids[index % 3]).outcome()));
  expect(poll).toHaveBeenCalledOnce();
});

test('a follower is served while new ones keep coming', async () => {
  const store = memoryStore();
  await stall(store, { runId: 'r' });
  const team = teamOf({ a: () => 1 }, { store });
  const { runId } = await team.run(TICKET);
  const far = teamOf({ a: () => 1 }, { store: { ...store } });
  const heard = vi.fn();
  void far.attach('r').outcome().then(heard);
  await far.attach(runId).outcome();
  await team.resume('r');
  await vi.waitFor(
    async () => {
      await far.attach(runId).outcome();
      expect(heard).toHaveBeenCalled();
    },
    { interval: 5, timeout: 20_000 },
  );
});

test('a store without the optional members runs teams, and names what the rest needs', async () => {
  const { journal, knowledge } = memoryStore();
  const store = { journal: { ...journal, search: undefined, poll: undefined }, knowledge };
  const team = teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) }, { store });
  const run = team.attach((await team.run(TICKET)).runId);
  const needs = (member) => ({ code: 'unsupported-store', message: expect.stringContaining(member) });
  await expect(run.outcome()).rejects.toMatchObject(needs('journal.poll'));
  await expect(run.describe()).rejects.toMatchObject(needs('journal.search'));
  await expect(run.cancel()).rejects.toMatchObject(needs('commands'));
  await expect(listRuns(store)).rejects.toMatchObject(needs('journal.search'));
  expect(() => supervise(team)).toThrow('journal.search');
  expect((await team.resume(run.runId, { answers: { q1: 1 } })).status).toBe('completed');
});

test('metadata past 4 kB is refused', async () => {
  await expect(teamOf({}).start(TICKET, { metadata: 'x'.repeat(5000) })).rejects.toMatchObject({
    code: 'limit-exceeded',
  });
});
