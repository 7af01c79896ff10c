import { inspect as print } from 'node:util';
import { expect, test, vi } from 'vitest';
import { createActor, setup, toPromise, waitFor } from 'xstate';
import { selectRun } from 'xstate-signalbox';
import { brief, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const actorOf = (team, input = {}, options = {}) =>
  createActor(team.logic, { input: { task: TICKET, ...input }, ...options });

test('a parent machine invokes the team and gets its outcome', async () => {
  const parent = setup({ actors: { team: teamOf({ a: () => 1 }).logic } }).createMachine({
    initial: 'running',
    states: {
      running: { invoke: { src: 'team', input: { task: TICKET }, onDone: 'done' } },
      done: { type: 'final', output: ({ event }) => event.output },
    },
    output: ({ event }) => event.output,
  });
  expect(await toPromise(createActor(parent).start())).toMatchObject({
    status: 'completed',
    output: { a: 1 },
  });
});

test('it emits the events of the run, and a throwing listener harms nothing', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  const [heard, emitted] = [[], []];
  const actor = actorOf(teamOf({ a: () => 1 }), { onEvent: (event) => heard.push(event) });
  actor.on('*', () => JSON.parse('broken'));
  actor.on('*', (event) => emitted.push(event));
  await toPromise(actor.start());
  logged.mockRestore();
  expect(emitted).toEqual(heard);
  expect(emitted.at(-1).type).toBe('run.finished');
});

test('it does nothing until started, and start, stop and start in one tick is one run', async () => {
  const digest = vi.fn(() => ({ delegate: [brief('a')] }));
  const team = teamOf({ a: () => 1 }, { digest, runId: 'r' });
  actorOf(team);
  actorOf(team).start().stop();
  await toPromise(actorOf(team).start());
  expect(digest).toHaveBeenCalledOnce();
});

test('while it waits it stays alive, tagged, and keeps its lease', async () => {
  const team = teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) });
  const actor = actorOf(team).start();
  const { runId, questions } = selectRun(await waitFor(actor, (snapshot) => snapshot.hasTag('waiting')));
  await expect(team.resume(runId)).rejects.toMatchObject({ code: 'run-locked' });

  actor.send({ type: 'question.answer', id: 'wrong', answer: 1 });
  await waitFor(actor, (snapshot) => snapshot.hasTag('waiting'));
  actor.send({ type: 'question.answer', id: questions[0].id, answer: 'yes' });
  expect((await toPromise(actor)).output).toEqual({ a: 'yes' });
});

test('a repeated answer leaves it tagged as waiting for the next', async () => {
  const actor = actorOf(
    teamOf({ a: async ({ ask }) => [await ask('x', { text: 'X?' }), await ask('y', { text: 'Y?' })] }),
  ).start();
  for (let times = 0; times < 3; times++) {
    await tick();
    actor.send({ type: 'question.answer', id: 'q1', answer: 1 });
  }
  await tick();
  expect(actor.getSnapshot().hasTag('waiting')).toBe(true);
  actor.stop();
});

test('stopping it aborts running work and leaves the run resumable at once', async () => {
  const slow = vi.fn(() => 'second try').mockImplementationOnce(untilAborted);
  const team = teamOf({ slow });
  const actor = actorOf(team, { runId: 'r' }).start();
  await tick();
  actor.stop();
  const resumed = createActor(team.logic, { input: { resume: 'r' } }).start();
  expect(slow.mock.calls[0][0].abortSignal.aborted).toBe(true);
  expect((await toPromise(resumed)).output).toEqual({ slow: 'second try' });
});

test.each([
  [{ type: 'run.cancel' }, 'cancelled'],
  [{ type: 'signal.escalation', reason: 'unsafe', summary: 'Stop' }, 'blocked'],
])('its host can send %j', async (event, status) => {
  const actor = actorOf(teamOf({ a: untilAborted })).start();
  await tick();
  actor.send(event);
  expect((await toPromise(actor)).status).toBe(status);
});

test('attention from its host waits for the plan, and an invalid signal is refused', async () => {
  const refused = vi.fn();
  const actor = actorOf(teamOf({ a: ({ inbox }) => inbox.read() })).start();
  actor.on('input.refused', refused);
  actor.send({ type: 'signal.attention', to: ['a'], summary: 'Skip billing' });
  actor.send({ type: 'signal.attention', to: ['a'], summary: 'Forged', from: 'b' });
  expect((await toPromise(actor)).output.a).toMatchObject([{ from: 'host', summary: 'Skip billing' }]);
  expect(refused).toHaveBeenCalledOnce();
});

test.each([
  [{ task: '' }, 'invalid-task'],
  [{ resume: 'nothing' }, 'run-not-found'],
])("the input %j is the actor's error %s", async (input, code) => {
  const actor = createActor(teamOf({}).logic, { input });
  const outcome = toPromise(actor);
  actor.start();
  await expect(outcome).rejects.toMatchObject({ code });
});

test('selectRun shows the route, the phase and each delegation', async () => {
  const slow = (args) => args.progress('reading') ?? untilAborted(args);
  const actor = actorOf(teamOf({ a: () => 1, slow, queued: () => 3 }, { concurrency: 1 }), {
    route: 'deep',
  }).start();
  await tick();
  expect(selectRun(actor.getSnapshot())).toMatchObject({
    route: 'deep',
    phase: 'converging',
    delegations: [
      { status: 'done', output: 1 },
      { status: 'running', progress: 'reading' },
      { status: 'waiting' },
    ],
  });
  expect(Object.keys(actor.getSnapshot().children)).not.toContain('a');
  actor.stop();
});

test('context reaches the functions, and no event, inspector or store', async () => {
  const seen = [];
  const keep = (value) => seen.push(print(value, { depth: 7, maxArrayLength: null }));
  const team = teamOf({ a: ({ context }) => context.key.length });
  const actor = actorOf(
    team,
    { runId: 'r', context: { key: 'sk-PRIVATE' }, onEvent: keep },
    {
      inspect: ({ event, snapshot, actorRef }) =>
        event && keep([event, snapshot?.context, actorRef.options?.input]),
    },
  );
  expect((await toPromise(actor.start())).output).toEqual({ a: 10 });
  keep(await team.store.journal.readEntries({ runId: 'r', scope: '' }));
  expect(seen.join()).not.toContain('PRIVATE');
});
