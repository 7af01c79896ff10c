import { afterEach, expect, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { memoryStore, readTrace } from 'xstate-signalbox';
import { brief, innerTeamOf, TICKET, teamOf, tick, untilAborted } from '../teams.js';

afterEach(() => vi.useRealTimers());

const RUN = { runId: 'r', scope: '' };

/** Racing specialists, a handoff, a second pass, a nested team and a question. `ran` lists each call by its key. */
function busyTeam(store, ran, delays) {
  const noted = (work) => async (args) => {
    ran.push(args.idempotencyKey);
    for (let turn = delays.shift() ?? 0; turn > 0; turn--) await tick();
    const step = (key, fn) => args.step(key, () => ran.push(`${args.idempotencyKey} ${key}`) && fn());
    return work({ ...args, step });
  };
  const inner = innerTeamOf({
    x: noted(async ({ step, ask }) => [await step('plan', () => 'plan'), await ask('go', { text: 'Go?' })]),
  });
  const members = {
    a: noted(async ({ send, step, inbox }) => {
      send({ type: 'signal.handoff', summary: 'Ready', output: await step('draft', () => 'draft') });
      return (await inbox.wait(60_000)).map(({ summary }) => summary);
    }),
    b: noted(({ send, inputs }) =>
      send({ type: 'signal.attention', to: 'a', summary: `Read the ${inputs.a}` }),
    ),
    c: noted(
      ({ send, digest }) =>
        digest.problemStatement.endsWith('1.') &&
        send({ type: 'signal.confidence', level: 'low', summary: 'Unsure' }),
    ),
    inner,
  };
  const digest = noted(({ round }) => ({
    delegate: [
      brief('a'),
      brief('b', { inputs: ['a'] }),
      brief('c', { angle: `Pass ${round}.` }),
      brief('inner'),
    ],
  }));
  return teamOf(members, { store, digest, concurrency: 3 });
}

async function finish(team, first) {
  const outcome = await first;
  if (outcome.status !== 'waiting') return outcome;
  return finish(team, team.resume('r', { answers: { [outcome.questions[0].id]: 'yes' } }));
}

test.each([[[]], [[0, 3, 0, 1]], [[1, 0, 4, 2, 0, 1]]])(
  'a crash after every single journal entry resumes to the same outcome (delays %j)',
  async (delays) => {
    const whole = busyTeam(memoryStore(), [], [...delays]);
    const expected = await finish(whole, whole.run(TICKET, { runId: 'r' }));
    const entries = await whole.store.journal.readEntries(RUN);
    expect(expected).toMatchObject({
      status: 'completed',
      output: { a: ['Read the draft'], inner: { x: ['plan', 'yes'] } },
    });

    for (let kept = 1; kept <= entries.length; kept++) {
      const [store, ran, past] = [memoryStore(), [], entries.slice(0, kept)];
      await store.journal.release(
        await store.journal.create(
          { ...RUN, team: whole.name, title: '', createdAt: 0 },
          { entries: past, events: [] },
        ),
      );
      const team = busyTeam(store, ran, delays.toReversed());

      expect(await finish(team, team.resume('r'))).toEqual(expected);
      const finished = past
        .filter(({ type }) => type === 'done' || type === 'step')
        .map(({ job, name }) => `r${job}${name ? ` ${name}` : ''}`);
      expect(ran.filter((key) => finished.includes(key))).toEqual([]);
      const signals = (await store.journal.readEntries(RUN)).filter(({ type }) => type === 'signal');
      expect(signals).toHaveLength(3);
    }
  },
);

async function crashAfter(team, ms) {
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'r' } }).start();
  await vi.advanceTimersByTimeAsync(ms);
  actor.stop();
}

test.each([
  ['timeMs', 6000, 10_000],
  ['timeMs', 20_000, 20_000],
  ['timeoutMs', 6000, 10_000],
])(
  'crashed 4 s into a %s of 10 s and resumed at %i ms, a run ends at %i ms',
  async (limit, resumeAt, endsAt) => {
    vi.useFakeTimers({ now: 0 });
    const team =
      limit === 'timeMs'
        ? teamOf({ a: untilAborted }, { budget: { timeMs: 10_000 } })
        : teamOf({ a: { execute: untilAborted, timeoutMs: 10_000 } });
    await crashAfter(team, 4000);
    await vi.advanceTimersByTimeAsync(resumeAt - 4000);
    const ended = team.resume('r').then(() => Date.now());
    await vi.advanceTimersByTimeAsync(60_000);
    expect(await ended).toBe(endsAt);
  },
);

test('a default timeout starts anew, so a run can be resumed the next day', async () => {
  vi.useFakeTimers();
  const team = teamOf({ a: vi.fn(() => 1).mockImplementationOnce(untilAborted) });
  await crashAfter(team, 1000);
  await vi.advanceTimersByTimeAsync(86_400_000);
  expect((await team.resume('r')).status).toBe('completed');
});

test('a finished run gives its outcome, and runs nothing', async () => {
  const a = vi.fn(() => 1);
  const team = teamOf({ a });
  const outcome = await team.run(TICKET);
  expect(await team.resume(outcome.runId)).toEqual(outcome);
  expect(a).toHaveBeenCalledOnce();
});

test('a run is resumed only in its scope, by its team, and by one driver', async () => {
  const team = teamOf({ a: untilAborted });
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'r' } }).start();
  await tick();
  await expect(team.resume('r', { scope: 'other' })).rejects.toMatchObject({ code: 'run-not-found' });
  await expect(teamOf({}, { name: 'other', store: team.store }).resume('r')).rejects.toMatchObject({
    code: 'wrong-team',
  });
  await expect(team.resume('r')).rejects.toMatchObject({ code: 'run-locked' });
  actor.stop();
});

test('a journal of a newer format is refused by name', async () => {
  const team = teamOf({});
  const { journal } = team.store;
  await journal.release(
    await journal.create(
      { ...RUN, team: team.name, title: '', createdAt: 0 },
      { entries: [{ type: 'start', format: 99 }], events: [] },
    ),
  );
  await expect(team.resume('r')).rejects.toMatchObject({
    code: 'unsupported-format',
    message: expect.stringContaining('99'),
  });
});

test('when the store fails in mid-run, work is aborted and the run can be resumed', async () => {
  const slow = vi.fn(() => 2).mockImplementationOnce(untilAborted);
  const a = vi
    .fn(() => 1)
    .mockImplementationOnce(
      () => void vi.spyOn(team.store.journal, 'append').mockRejectedValue(new Error('disk full')),
    );
  const team = teamOf({ slow, a });
  const outcome = await team.run(TICKET, { runId: 'r' });

  expect(outcome).toMatchObject({
    status: 'failed',
    reason: { code: 'store-failed', message: expect.stringContaining('disk full') },
  });
  expect(slow.mock.calls[0][0].abortSignal.aborted).toBe(true);
  team.store.journal.append.mockRestore();
  expect((await team.resume('r')).output).toEqual({ slow: 2, a: 1 });
  const { events } = await readTrace(team.store, 'r');
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
});

test.each(['find', 'acquire', 'readEvents', 'readEntries'])(
  "a store's own error in %s reaches the caller as store-failed",
  async (method) => {
    const team = teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) });
    await team.run(TICKET, { runId: 'r' });
    vi.spyOn(team.store.journal, method).mockRejectedValueOnce(new Error('offline'));
    await expect(team.resume('r')).rejects.toMatchObject({
      code: 'store-failed',
      cause: { message: 'offline' },
    });
    expect((await team.resume('r')).status).toBe('waiting');
  },
);

test('after a crash, no stored event has a seq that a listener has heard as progress', async () => {
  const chatty = (args) => {
    for (let token = 0; token < 2500; token++) args.progress(`${token}`);
    return untilAborted(args);
  };
  const team = teamOf({ a: vi.fn(() => 1).mockImplementationOnce(chatty) });
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'r' } });
  const lastHeard = await new Promise((resolve) => {
    actor.on('progress', ({ text, seq }) => text === '2499' && resolve(seq));
    actor.start();
  });
  actor.stop();
  await team.resume('r');

  const unheard = await team.store.journal.readEvents(RUN, lastHeard);
  expect([unheard[0].type, unheard.at(-1).type]).toEqual(['run.resumed', 'run.finished']);
});

test.each([
  ['fast', undefined, 'deep'],
  ['fast', 'fast', 'fast'],
  ['fast', 'standard', 'standard'],
])('a run on the %s route that is resumed with maxRoute %s ends on %s', async (route, maxRoute, endsOn) => {
  async function a({ ask, send, route: current }) {
    if (current === route) await ask('go', { text: 'Go?' });
    if (current !== 'deep') send({ type: 'signal.confidence', level: 'blocker', summary: 'Need more' });
  }
  const team = teamOf({ a });
  await team.run(TICKET, { runId: 'r', route });

  expect((await team.resume('r', { maxRoute, answers: { q1: true } })).route).toBe(endsOn);
});

test('the maxRoute of a resume holds in a nested team, and through later resumes', async () => {
  const routes = [];
  async function x({ ask, send, route }) {
    routes.push(route);
    for (const key of ['first', 'second']) await ask(key, { text: 'Go?' });
    send({ type: 'signal.confidence', level: 'blocker', summary: 'Need more' });
  }
  const team = teamOf({ inner: innerTeamOf({ x }) });
  await team.run(TICKET, { runId: 'r', route: 'fast' });
  await team.resume('r', { maxRoute: 'fast', answers: { q1: true } });
  await team.resume('r', { answers: { q2: true } });

  expect(routes).toEqual(['fast', 'fast', 'fast']);
});

test('an entry about other work than the run has come to is a journal-mismatch, and changes nothing', async () => {
  const members = {
    a: vi.fn(({ step }) => step('read', () => 1)),
    b: vi.fn(({ ask }) => ask('go', { text: 'Go?' })),
  };
  const original = teamOf(members);
  await original.run(TICKET, { runId: 'r' });
  const entries = await original.store.journal.readEntries(RUN);
  const events = await original.store.journal.readEvents(RUN);
  const aboutJobs = entries.filter((entry) => 'job' in entry);
  expect(aboutJobs.length).toBeGreaterThan(5);
  vi.clearAllMocks();

  for (const changed of aboutJobs) {
    const team = teamOf(members);
    const { journal } = team.store;
    const stored = entries.map((entry) => (entry === changed ? { ...entry, subject: 'other work' } : entry));
    const run = { ...RUN, team: team.name, title: '', createdAt: 0 };
    await journal.release(await journal.create(run, { entries: stored, events, status: 'waiting' }));
    const read = () => Promise.all([journal.find(RUN), journal.readEntries(RUN), journal.readEvents(RUN)]);
    const before = await read();

    await expect(team.resume('r', { answers: { q1: true } })).rejects.toMatchObject({
      code: 'journal-mismatch',
      message: expect.stringContaining(`"${changed.job}", about other work`),
    });
    expect(await read()).toEqual(before);
    await journal.release(await journal.acquire(RUN));
  }
  expect([members.a.mock.calls, members.b.mock.calls]).toEqual([[], []]);
});
