// The runs that the coordination paths lack. `record-goldens.ts` records them with a release.
import { createActor, toPromise } from 'xstate';
import * as z from 'zod';
import { brief, innerTeamOf, TICKET, teamOf, untilAborted } from '../teams.js';

const TOKENS = { inputTokens: 60, outputTokens: 40, cost: 0.25 };

const sleep = ({ context }, ms: number) => new Promise((resolve) => context.clock.setTimer(ms, resolve));

/** A specialist that takes `ms`, and then does `work`. */
const after =
  (ms: number, work = (_args): unknown => 'checked') =>
  async (args) => {
    await sleep(args, ms);
    return work(args);
  };

const asks = (text: string, schema?) => (args) => args.ask('go', { text, data: { version: '4.2' }, schema });

async function twoSteps(args) {
  const step = (name: string) =>
    args.step(name, async () => {
      await sleep(args, 10);
      args.spend(TOKENS);
      args.progress(`${name} is finished`);
      return { name };
    });
  return [await step('read'), await step('judge')];
}

const conflict = (topic: string, blocking: boolean) => ({
  type: 'signal.conflict',
  topic,
  summary: `The sources disagree on ${topic}`,
  evidence: [`The log and the schema differ on ${topic}`],
  blocking,
});

/** A specialist that raises one conflict for each topic. Those in `blocking` block. */
const raises =
  (topics: string[], blocking: string[] = []) =>
  ({ send }) => {
    for (const topic of topics) send(conflict(topic, blocking.includes(topic)));
    return topics.length;
  };

async function askToArbitrate({ conflict, ask }) {
  const answer = await ask('ruling', { text: `Is "${conflict.topic}" safe?` });
  return { decision: `${conflict.topic}: ${answer}` };
}

/** Resumes a run until it ends, with one answer at a time. */
async function answerInTurn(team, options, answers: unknown[], runOptions = {}) {
  let outcome = await team.run(TICKET, { ...options, ...runOptions });
  for (const answer of answers) {
    if (outcome.status !== 'waiting') break;
    outcome = await team.resume(outcome.runId, {
      ...options,
      answers: { [outcome.questions[0].id]: answer },
    });
  }
}

/** Fails one append, which leaves in the store what a crash would. */
function crashAt(team, isLast: (entry) => boolean) {
  const { journal } = team.store;
  const { append } = journal;
  journal.append = async (lease, batch) => {
    if (!batch.entries.some(isLast)) return append(lease, batch);
    journal.append = append;
    throw new Error('crashed');
  };
}

const run =
  (members, teamOptions = {}) =>
  (options) =>
    teamOf(members, teamOptions).run(TICKET, options);

/** Each takes run options with a manual clock, which is also at `context.clock`. */
export const goldenRuns = {
  steps: run({ a: twoSteps, b: twoSteps }),

  'two parallel questions, answered together': async (options) => {
    const team = teamOf({ a: asks('Drop the column?'), b: asks('Ship it?') });
    await team.run(TICKET, options);
    await team.resume(options.runId, { ...options, answers: { q1: 'no', q2: 'yes' } });
  },

  'two parallel questions of one function, answered last first': async (options) => {
    const a = ({ ask }) =>
      Promise.all([ask('drop', { text: 'Drop it?' }), ask('ship', { text: 'Ship it?' })]);
    const team = teamOf({ a });
    await team.run(TICKET, options);
    await team.resume(options.runId, { ...options, answers: { q2: 'yes' } });
    await team.resume(options.runId, { ...options, answers: { q1: 'no' } });
  },

  'an invalid answer, then a valid one': async (options) => {
    const team = teamOf({ a: asks('Ship it?', z.boolean()) });
    await team.run(TICKET, options);
    await team.resume(options.runId, { ...options, answers: { q1: 'perhaps' } }).catch(() => {});
    await team.resume(options.runId, { ...options, answers: { q1: true } });
  },

  'a question withdrawn by an escalation': run({
    a: asks('Ship it?'),
    b: after(10, ({ send }) => send({ type: 'signal.escalation', reason: 'unsafe', summary: 'Data loss' })),
  }),

  'a question withdrawn because its text changed': (options) => {
    let calls = 0;
    const a = ({ ask }) => ask('go', { text: calls++ === 0 ? 'Ship 4.2?' : 'Ship 4.2.1?' });
    return answerInTurn(teamOf({ a }), options, ['yes', 'no']);
  },

  'a question withdrawn because it is not asked again': async (options) => {
    let calls = 0;
    const a = ({ ask }) => ask(calls++ === 0 ? 'first' : 'second', { text: 'Ship it?' });
    const team = teamOf({ a });
    await team.run(TICKET, options);
    await team.resume(options.runId, options);
    await team.resume(options.runId, { ...options, answers: { q2: 'yes' } });
  },

  'a wait between steps, and a resume with a new budget': async (options) => {
    const a = async (args) => [await twoSteps(args), await asks('Ship it?')(args), args.spend(TOKENS)];
    const team = teamOf({ a, b: after(50) }, { budget: { totalTokens: 250, timeMs: 1000 } });
    await team.run(TICKET, options);
    await sleep(options, 5000);
    await team.resume(options.runId, { ...options, answers: { q1: true }, budget: { totalTokens: 900 } });
  },

  'policies that ask about a digest and the output': (options) =>
    answerInTurn(teamOf({ a: () => 1 }, { policy: () => ({ verdict: 'ask' }) }), options, [true, false]),

  'an embedded run that is signalled and answered while it waits': async (options) => {
    const a = async (args) => [await asks('Ship it?')(args), args.inbox.read().length];
    const actor = createActor(teamOf({ a }).logic, { input: { task: TICKET, ...options } }).start();
    await sleep(options, 10);
    actor.send({ type: 'signal.attention', to: 'a', summary: 'The freeze starts at noon' });
    actor.send({ type: 'question.answer', id: 'q9', answer: true });
    await sleep(options, 10);
    actor.send({ type: 'question.answer', id: 'q1', answer: true });
    await toPromise(actor);
  },

  'a crash between steps, and a resume': async (options) => {
    const team = teamOf({ a: twoSteps, b: after(5), audit: innerTeamOf({ c: twoSteps }) });
    crashAt(team, ({ name }) => name === 'judge');
    await team.run(TICKET, options);
    await team.resume(options.runId, options);
  },

  'a crash while another question is open': async (options) => {
    const team = teamOf({ a: asks('Ship it?'), b: twoSteps });
    crashAt(team, ({ name }) => name === 'judge');
    await team.run(TICKET, options);
    await team.resume(options.runId, { ...options, answers: { q1: true } });
  },

  'retries that keep their steps, and retries that run out': run({
    a: {
      maxRetries: 2,
      async execute(args) {
        const steps = await twoSteps(args);
        if (args.attempt < 3) throw new Error('The registry is down.');
        return steps;
      },
    },
    b: { maxRetries: 1, execute: () => Promise.reject(new Error('The file is missing.')) },
  }),

  'a timeout that is retried, and one that is not': run({
    a: {
      timeoutMs: 40,
      maxRetries: 1,
      execute: (args) => (args.attempt === 1 ? untilAborted(args) : 'late'),
    },
    b: { timeoutMs: 100, execute: untilAborted },
  }),

  'a token budget': run({ a: twoSteps, b: after(5), c: untilAborted }, { budget: { totalTokens: 150 } }),

  'a cost budget spent in a nested team': run(
    { audit: innerTeamOf({ c: twoSteps, d: untilAborted }) },
    { budget: { cost: 0.25 } },
  ),

  'a budget spent just before a return': run(
    {
      a: ({ spend }) => {
        spend(TOKENS);
        return 'paid for';
      },
      b: untilAborted,
    },
    { budget: { totalTokens: 100 } },
  ),

  'a budget spent by synthesize just before it returns': run(
    { a: () => 1 },
    {
      budget: { totalTokens: 100 },
      synthesize({ spend }) {
        spend(TOKENS);
        return 'paid for';
      },
    },
  ),

  'a budget spent by digest just before it returns': run(
    { a: () => 1 },
    {
      budget: { totalTokens: 100 },
      digest({ spend }) {
        spend(TOKENS);
        return { delegate: [brief('a')] };
      },
    },
  ),

  'a time budget': run({ a: after(10), b: untilAborted }, { budget: { timeMs: 100 } }),

  'a delegations budget, with a quick and a slow specialist admitted': run(
    { a: () => 1, b: after(10), c: () => 3 },
    { budget: { delegations: 2 } },
  ),

  'a delegations budget spent in a nested team': run(
    { audit: innerTeamOf({ c: () => 1, d: () => 2 }) },
    { budget: { delegations: 2 } },
  ),

  'one slot, given up for a question and a retry': (options) => {
    const b = { maxRetries: 1, execute: after(10, ({ attempt }) => attempt > 1 || Promise.reject('down')) };
    const members = { a: asks('Ship it?'), b, audit: innerTeamOf({ c: after(10) }), d: after(10) };
    return answerInTurn(teamOf(members, { concurrency: 1 }), options, [true]);
  },

  'two slots for four specialists': run(
    { a: after(30), b: after(10), c: after(10), d: after(5) },
    { concurrency: 2 },
  ),

  'nested teams with signals': run({
    a: after(5, ({ send }) => send({ type: 'signal.attention', to: 'audit', summary: 'The cron moved' })),
    audit: innerTeamOf({
      c: after(10, ({ send }) => {
        send({ type: 'signal.attention', to: 'd', topic: 'lag', summary: 'The replica is behind' });
        send({ type: 'signal.attention', to: 'd', topic: 'lag', summary: 'The replica caught up' });
        send({ type: 'signal.consensus', topic: 'ship', position: 'yes', summary: 'It is safe' });
      }),
      async d({ inbox, send }) {
        const heard = await inbox.wait(100);
        send({ type: 'signal.consensus', topic: 'ship', position: 'yes', summary: 'I agree' });
        return heard.length;
      },
      deeper: innerTeamOf(
        { e: ({ send }) => send({ type: 'signal.confidence', level: 'medium', summary: 'Half is read' }) },
        { depth: 2 },
      ),
    }),
  }),

  'a handoff that starts the specialist who waits for it': run(
    {
      async a(args) {
        args.send({ type: 'signal.handoff', summary: 'The list is ready', output: ['ledger.sql'] });
        await sleep(args, 20);
        return 'finished';
      },
      b: ({ inputs }) => inputs,
    },
    { digest: () => ({ delegate: [brief('a'), brief('b', { inputs: ['a'] })] }) },
  ),

  'blocking and non-blocking conflicts that a person decides, on the standard route': (options) => {
    const members = { a: raises(['cron', 'index'], ['cron']), b: raises(['lock', 'view'], ['lock', 'view']) };
    return answerInTurn(teamOf(members, { arbitrate: askToArbitrate }), options, ['no', 'yes', 'later']);
  },

  'blocking and non-blocking conflicts that a person decides, on the deep route': (options) => {
    const members = { a: raises(['cron', 'index'], ['index']), b: raises(['lock', 'view'], ['lock']) };
    const team = teamOf(members, { arbitrate: askToArbitrate, route: 'deep' });
    return answerInTurn(team, options, ['no', 'yes', 'later', 'never']);
  },

  'more non-blocking conflicts than the deep route has signals': run(
    { a: raises(['cron', 'index', 'lock', 'view']), b: raises(['grant', 'queue', 'shard'], ['shard']) },
    {
      route: 'deep',
      routes: { deep: { maxSignals: 2 } },
      arbitrate: ({ conflict }) => ({ decision: `${conflict.topic} is safe` }),
    },
  ),

  'a run that recalls an earlier one': async (options) => {
    const team = teamOf({ a: () => 1 });
    await team.run(TICKET, { ...options, runId: 'earlier', scope: 'acme' });
    await team.run(TICKET, { ...options, scope: 'acme' });
  },
};
