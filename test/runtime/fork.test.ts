import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { memoryStore, readTrace } from 'xstate-signalbox';
import { assertInvariants } from 'xstate-signalbox/testing';
import * as z from 'zod';
import { previewFork } from '../../src/runtime/fork/preview-fork.js';
import { brief, innerTeamOf, statusesOf, TICKET, teamOf, untilAborted } from '../teams.js';

const forkOf = async (team, { runId }, options) => (await team.fork(runId, options)).outcome();
const reusedIn = ({ results }) => results.filter(({ reused }) => reused).map(({ id }) => id);
const angleOf = ({ problemStatement }) => problemStatement.split('reads.')[1].trim();
const tell = (to, summary) => ({ type: 'signal.attention', to, summary });
const unsure = { type: 'signal.confidence', level: 'low', summary: 'Unsure.' };
const failsOnce = () => vi.fn(() => 'fixed').mockRejectedValueOnce(new Error('Offline.'));

test("'failed' redoes what is below the bar, with the work that it held up, and does not call digest", async () => {
  const digest = vi.fn(() => ({ delegate: [brief('a'), brief('b', { inputs: ['a'] }), brief('c')] }));
  const team = teamOf({ a: failsOnce(), b: ({ inputs }) => inputs.a, c: () => 'c' }, { digest });
  const origin = await team.run(TICKET);
  expect(await previewFork(team, origin.runId, { redo: 'failed' })).toEqual({
    rejections: [],
    redone: ['a', 'b'],
    reused: ['c'],
  });
  const fork = await forkOf(team, origin, { redo: 'failed' });
  expect([origin.status, fork.status, fork.output]).toEqual([
    'partial',
    'completed',
    { a: 'fixed', b: 'fixed', c: 'c' },
  ]);
  expect(digest).toHaveBeenCalledOnce();
});

test('a fork that changes nothing only synthesizes again, and a failure that it keeps still counts', async () => {
  const synthesize = vi.fn(() => 'new').mockReturnValueOnce('old');
  const team = teamOf({ a: failsOnce(), b: () => 1 }, { synthesize });
  const fork = await forkOf(team, await team.run(TICKET), { budget: { delegations: 0 } });
  expect([fork.status, fork.output, reusedIn(fork)]).toEqual(['partial', 'new', ['a', 'b']]);
});

test('redone work hears the signals of kept work, and whoever heard redone work is redone', async () => {
  const hears = async ({ inbox }) => (await inbox.wait(5000)).map(({ summary }) => summary);
  const team = teamOf({
    a: ({ send, digest }) => send(tell('b', `on ${angleOf(digest)}`)),
    b: hears,
    c: () => 1,
  });
  const origin = await team.run(TICKET);

  const listener = await forkOf(team, origin, { redo: ['b'] });
  expect([listener.output.b, reusedIn(listener)]).toEqual([origin.output.b, ['a', 'c']]);
  expect(listener.output.b).toHaveLength(1);
  const sender = await forkOf(team, origin, { digests: { a: brief('a', { angle: 'x' }) } });
  expect([sender.output.b, reusedIn(sender)]).toEqual([['on x'], ['c']]);
});

test('kept work is redone after all, with its readers, when redone work sends it a new signal', async () => {
  const team = teamOf(
    {
      a: ({ send, digest }) => angleOf(digest) && send(tell('b', 'news')),
      b: async ({ inbox, step, earlier }) => {
        await step('save', () => 1);
        return `${(await inbox.wait(20)).length} heard, ${earlier.length} earlier`;
      },
      c: ({ inputs }) => inputs.b,
      d: ({ inputs }) => inputs.c,
    },
    {
      digest: ({ round }) =>
        round === 1
          ? { delegate: [brief('a'), brief('b'), brief('c', { inputs: ['b'] })], next: 'digest' }
          : { delegate: [brief('d', { inputs: ['c'] })] },
    },
  );
  const fork = await forkOf(team, await team.run(TICKET), { digests: { a: brief('a', { angle: 'x' }) } });
  expect([fork.status, fork.output.d, reusedIn(fork)]).toEqual(['completed', '1 heard, 1 earlier', []]);
  assertInvariants((await readTrace(team.store, fork.runId)).events);
});

test('a kept vote is counted with a redone one, and a kept conflict still blocks', async () => {
  const vote = ({ send, digest }) =>
    send({
      type: 'signal.consensus',
      topic: 'ship',
      position: angleOf(digest) || 'yes',
      summary: 'My vote.',
    });
  const team = teamOf(
    { a: vote, b: vote },
    { route: 'fast', maxRoute: 'fast', routes: { fast: { maxDelegations: 2 } } },
  );
  const split = await forkOf(team, await team.run(TICKET), { digests: { b: brief('b', { angle: 'no' }) } });
  expect([split.status, split.reason.code]).toEqual(['blocked', 'conflict']);
  expect((await forkOf(team, split)).status).toBe('blocked');
});

test('digest is called when redone work needs another pass', async () => {
  const digest = vi.fn(({ round }) => ({
    delegate: round === 1 ? [brief('a'), brief('b')] : [brief('a', { angle: 'again' })],
  }));
  const a = ({ digest, send }) => (angleOf(digest) === 'weak' ? send(unsure) : angleOf(digest));
  const team = teamOf({ a, b: () => 'b' }, { digest });
  const fork = await forkOf(team, await team.run(TICKET), { digests: { a: brief('a', { angle: 'weak' }) } });
  expect([fork.status, fork.output]).toEqual(['completed', { a: 'again', b: 'b' }]);
  expect(digest.mock.calls.map(([{ round }]) => round)).toEqual([1, 2]);
});

test('a reader in a later round is cancelled when its redone input fails', async () => {
  const a = vi.fn(() => Promise.reject(new Error('Offline.'))).mockResolvedValueOnce(1);
  const digest = ({ round }) =>
    round === 1 ? { delegate: [brief('a')], next: 'digest' } : { delegate: [brief('b', { inputs: ['a'] })] };
  const team = teamOf({ a, b: () => 2 }, { digest });
  const fork = await forkOf(team, await team.run(TICKET), { redo: ['a'] });
  expect([fork.status, statusesOf(fork)]).toEqual(['failed', ['a:failed', 'b:cancelled']]);
});

test("stale work stays stale when kept, and 'failed' redoes it on the standing input", async () => {
  const digest = ({ round }) =>
    round === 1
      ? { delegate: [brief('a', { angle: 'old' }), brief('b', { inputs: ['a'] })], next: 'digest' }
      : { delegate: [brief('a', { angle: 'new' })] };
  const team = teamOf({ a: ({ digest }) => angleOf(digest), b: ({ inputs }) => inputs.a }, { digest });
  const origin = await team.run(TICKET);
  expect(await forkOf(team, origin)).toMatchObject({ status: 'partial', output: { a: 'new', b: 'old' } });
  expect(await forkOf(team, origin, { redo: 'failed' })).toMatchObject({
    status: 'completed',
    output: { a: 'new', b: 'new' },
  });
});

test('a fork of a waiting run asks again, and the origin can still be answered', async () => {
  const team = teamOf({ a: ({ ask }) => ask('refund', { text: 'Refund?' }), b: () => 1 });
  const origin = await team.run(TICKET);
  const fork = await forkOf(team, origin);
  expect([fork.status, reusedIn(fork)]).toEqual(['waiting', ['b']]);
  expect((await team.resume(fork.runId, { answers: { q1: 'no' } })).output).toEqual({ a: 'no', b: 1 });
  const answered = await team.resume(origin.runId, { answers: { q1: 'yes' } });
  expect(answered.output.a).toBe('yes');
  expect((await forkOf(team, answered, { redo: ['a'] })).status).toBe('waiting');
});

test('the policy judges every digest again, and its denial blocks the fork before any work', async () => {
  const seen = [];
  const policy = ({ type, digest }) => {
    if (type === 'digest') seen.push(digest.handoff.to);
    return { verdict: digest && angleOf(digest) ? 'deny' : 'allow' };
  };
  const a = vi.fn();
  const team = teamOf({ a, b: () => 1 }, { policy });
  const fork = await forkOf(team, await team.run(TICKET), { digests: { a: brief('a', { angle: 'x' }) } });
  expect([fork.status, fork.reason.code, seen]).toEqual(['blocked', 'policy', ['a', 'b', 'a', 'b']]);
  expect(a).toHaveBeenCalledOnce();
});

test('a fork does not get a run past the escalation that blocked it', async () => {
  const a = ({ send }) => send({ type: 'signal.escalation', reason: 'unsafe', summary: 'It drops a table.' });
  const team = teamOf({ a, b: () => 1 });
  expect((await forkOf(team, await team.run(TICKET))).status).toBe('blocked');
});

test('a running run, and a kept output that no longer fits its schema, are refused', async () => {
  const store = memoryStore();
  const busy = teamOf({ a: untilAborted });
  const run = await busy.start(TICKET);
  await expect(busy.fork(run.runId)).rejects.toMatchObject({ code: 'run-locked' });
  await run.cancel();

  const origin = await teamOf({ a: { execute: () => 1, outputSchema: z.number() } }, { store }).run(TICKET);
  const changed = teamOf({ a: { execute: () => 'one', outputSchema: z.string() } }, { store });
  await expect(changed.fork(origin.runId)).rejects.toMatchObject({ code: 'team-changed' });
  expect((await forkOf(changed, origin, { redo: ['a'] })).output).toEqual({ a: 'one' });
});

test('a fork follows a rename, and keeps the corrections, attachments and history of its origin', async () => {
  const store = memoryStore();
  const task = {
    ticket: TICKET,
    attachments: { diff: 'd' },
    corrections: ['Only 4.2.1'],
    history: [{ role: 'user', text: 'Hi' }],
  };
  const origin = await teamOf({ old: () => 1 }, { store }).run(task);
  const synthesize = ({ task, results }) => [task, results[0].output];
  const team = teamOf({ fresh: () => 2 }, { store, renamed: { old: 'fresh' }, synthesize });
  expect((await forkOf(team, origin, { redo: ['old'] })).output).toEqual([{ ...task, constraints: [] }, 2]);
});

const delegations = fc.array(
  fc.record({
    reads: fc.uniqueArray(fc.nat(11), { maxLength: 2 }),
    hears: fc.option(fc.nat(11)),
    isTeam: fc.boolean(),
    handsOffEarly: fc.boolean(),
    redoes: fc.option(fc.nat(11), { freq: 2 }),
  }),
  { minLength: 1, maxLength: 4 },
);

/** Plans in which a delegation may read any earlier one, hear one of its round, and redo one of an earlier round. */
function toPlans(rounds) {
  const known = [];
  return rounds.map((members, round) => {
    const before = [...known];
    const plan = [];
    for (const [index, { reads, hears, isTeam, handsOffEarly, redoes }] of members.entries()) {
      const again = redoes === null ? undefined : before[redoes % before.length];
      const isUsed = plan.some(({ id, inputs }) => id === again || inputs.includes(again));
      const id = again && !isUsed ? again : `w${round}${index}`;
      const inputs = [...new Set(reads.map((n) => known[n % known.length]))].filter(
        (name) => name && name !== id,
      );
      const sender = hears === null || isTeam ? undefined : plan[hears % plan.length];
      const listens = sender && !sender.isTeam && !sender.tells;
      if (listens) sender.tells = id;
      plan.push({ id, inputs, isTeam, handsOffEarly, listens, name: `n${round}${index}` });
      if (!known.includes(id)) known.push(id);
    }
    return plan;
  });
}

function toDigest({ id, inputs, isTeam, name, ...behaviour }, edited) {
  const digest = brief(isTeam ? 'team' : 'worker', {
    id,
    inputs,
    angle: name + (edited.includes(name) ? ' edited' : ''),
  });
  return { ...digest, recalledContext: JSON.stringify(behaviour) };
}

function seededTeam(plans, edited, ran = []) {
  const worker = async ({ digest, inputs, inbox, send, route }) => {
    const { tells, listens, handsOffEarly } = JSON.parse(digest.recalledContext);
    const heard = listens ? (await inbox.wait(30_000)).map(({ summary }) => summary) : [];
    const output = { angle: angleOf(digest), inputs, heard, route };
    if (tells) send(tell(tells, `${output.angle} of ${JSON.stringify(output).length}`));
    if (handsOffEarly) send({ type: 'signal.handoff', summary: 'Early.', output: { early: output } });
    return output;
  };
  const team = innerTeamOf(
    { inner: () => 'inner' },
    { synthesize: ({ task }) => [task.ticket, task.attachments] },
  );
  return teamOf(
    { worker, team },
    {
      digest: ({ round }) => ({
        delegate: plans[round - 1].map((one) => toDigest(one, edited)),
        next: round < plans.length ? 'digest' : 'synthesize',
      }),
      synthesize: ({ results }) =>
        results.filter(({ superseded }) => !superseded).map(({ id, output }) => [id, output]),
      onEvent: ({ type, path }) => type === 'delegation.started' && path.length === 1 && ran.push(path[0]),
    },
  );
}

test("with deterministic specialists, a fork's output is that of a whole new run with the same digests", async () => {
  let saved = 0;
  const property = fc.asyncProperty(
    fc.array(delegations, { minLength: 1, maxLength: 3 }),
    fc.array(fc.nat(11), { minLength: 1, maxLength: 2 }),
    async (rounds, picks) => {
      const plans = toPlans(rounds);
      const standing = [...new Map(plans.flat().map((one) => [one.id, one])).values()];
      const chosen = picks.map((n) => standing[n % standing.length]);
      const edited = chosen.map(({ name }) => name);
      const ran = [];
      const team = seededTeam(plans, [], ran);
      const origin = await team.run(TICKET);
      const inOrigin = ran.splice(0).length;
      const digests = Object.fromEntries(chosen.map((one) => [one.id, toDigest(one, edited)]));
      const fork = await forkOf(team, origin, { digests });
      const whole = await seededTeam(plans, edited).run(TICKET);

      expect([fork.status, fork.output]).toEqual([whole.status, whole.output]);
      expect(fork.output).not.toEqual(origin.output);
      assertInvariants((await readTrace(team.store, fork.runId)).events);
      saved += inOrigin - ran.length;
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 120 });
  expect(saved).toBeGreaterThan(120);
}, 180_000);

test('a fork does not get a run past a vote that a redone voter lost again', async () => {
  const vote =
    (position) =>
    ({ send }) =>
      send({ type: 'signal.consensus', topic: 'ship', position, summary: 'My vote.' });
  const digest = ({ round }) => ({
    delegate: round === 1 ? [brief('a'), brief('b')] : [brief('b', { angle: `${round}` })],
  });
  const team = teamOf({ a: vote('yes'), b: vote('no') }, { digest });
  expect((await forkOf(team, await team.run(TICKET))).reason.code).toBe('conflict');
});

test('a decision is kept while the work behind its conflict is', async () => {
  const arbitrate = vi.fn(() => ({ decision: 'second' })).mockReturnValueOnce({ decision: 'first' });
  const a = ({ send }) => send({ type: 'signal.conflict', summary: 'No.', evidence: ['x'] });
  const team = teamOf({ a, b: () => 1 }, { arbitrate });
  const kept = await forkOf(team, await forkOf(team, await team.run(TICKET), { redo: ['b'] }));
  expect(kept.conflicts).toMatchObject([{ decision: 'first' }]);
  expect((await forkOf(team, kept, { redo: ['a'] })).conflicts).toMatchObject([{ decision: 'second' }]);
});

test('a fork that is denied, waits or is steered before a later round loses neither its result nor its actions', async () => {
  const refund = vi.fn(() => 'paid');
  const a = ({ digest, ask }) => (angleOf(digest) === 'asks' ? ask('sure', { text: 'Sure?' }) : 1);
  const b = ({ earlier, step }) => (earlier.length > 0 ? 'paid before' : step('refund', refund));
  const digest = ({ results }) =>
    results.length === 0 ? { delegate: [brief('a')], next: 'digest' } : { delegate: [brief('b')] };
  const policy = ({ digest }) => ({ verdict: digest && angleOf(digest) === 'denied' ? 'deny' : 'allow' });
  const team = teamOf({ a, b }, { digest, policy });
  const origin = await team.run(TICKET);
  const editing = (angle) => ({ digests: { a: brief('a', { angle }) } });

  for (const angle of ['denied', 'asks'])
    expect((await forkOf(team, await forkOf(team, origin, editing(angle)), editing('fine'))).output).toEqual({
      a: 1,
      b: 'paid',
    });
  const steered = team.attach((await forkOf(team, origin, editing('asks'))).runId);
  await steered.steer('Do not ask.');
  expect((await steered.outcome()).output).toEqual({ b: 'paid before' });
  expect(refund).toHaveBeenCalledOnce();
});

test('a fork plans for a correction that its origin failed to plan for', async () => {
  const digest = vi.fn(({ task }) => ({ delegate: [brief('a', { angle: task.corrections.join() })] }));
  const team = teamOf(
    { a: ({ digest }) => angleOf(digest) },
    {
      digest,
      synthesize: ({ task, ask, results }) =>
        task.corrections.length ? results.at(-1).output : ask('go', { text: 'Go?' }),
    },
  );
  const run = team.attach((await team.run(TICKET)).runId);
  digest.mockRejectedValueOnce(new Error('Offline.'));
  await run.steer('4.2.1');
  expect((await forkOf(team, await run.outcome())).output).toBe('4.2.1');
});

test('what reopened work sent in the origin is taken back', async () => {
  const team = teamOf({
    a: ({ send, digest }) => angleOf(digest) && send(tell('b', 'news')),
    b: async ({ inbox, send }) => send(tell('c', (await inbox.wait(20)).length > 0 ? 'hold' : 'ship')),
    c: async ({ inbox }) => (await inbox.wait(30_000)).map(({ summary }) => summary),
  });
  const origin = await team.run(TICKET);
  const digests = { a: brief('a', { angle: 'x' }) };
  expect(await forkOf(team, origin, { digests })).toMatchObject({
    status: 'completed',
    output: { c: ['hold'] },
  });
  expect((await forkOf(team, origin, { digests, redo: ['c'] })).results[2].stale).toBe(true);
});
