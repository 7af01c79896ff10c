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
