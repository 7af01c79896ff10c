import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { assign, createMachine, sendTo } from 'xstate';
import { readTrace } from 'xstate-signalbox';
import * as z from 'zod';
import { brief, innerTeamOf, lazy, statusesOf, TICKET, teamOf, untilAborted, watch } from '../teams.js';

const LONG = 120_000;
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

/** Work that says when it has begun, and keeps the reason for which it was aborted. */
function endlessWork() {
  let begin;
  const work = {
    begun: new Promise((resolve) => {
      begin = resolve;
    }),
    abortedFor: undefined,
    async execute(args) {
      begin();
      await untilAborted(args);
      work.abortedFor = args.abortSignal.reason;
    },
  };
  return work;
}

/**
 * What a team does wherever it runs. `host.store()` gives a store, and `host.serve(team)` gives
 * something with the team's `run`, `stream` and `resume`.
 */
export function describeBehaviour(where: string, host) {
  async function serve(members, options = {}) {
    const store = host.store();
    return { team: await host.serve(teamOf(members, { ...options, store })), store };
  }

  describe(`a team ${where}`, () => {
    test('the gate sends a lazy digest back, and only the mended one reaches a specialist', async () => {
      const schema = vi.fn(({ digest, constraints }) => ({ digest, constraints }));
      const { team } = await serve(
        { schema },
        {
          digest: ({ rejections }) => ({ delegate: [rejections.length ? brief('schema') : lazy('schema')] }),
        },
      );
      const { outcome, of } = await watch(team, {}, { ticket: TICKET, constraints: ['Read only'] });

      expect(of('digest.rejected').map(({ rejections }) => rejections[0].code)).toEqual(['echo']);
      expect(outcome.output).toEqual({ schema: { digest: brief('schema'), constraints: ['Read only'] } });
      expect(schema).toHaveBeenCalledOnce();
    });

    test('a coordinator that stays lazy blocks the run, and nobody is called', async () => {
      const schema = vi.fn();
      const { team } = await serve({ schema }, { digest: () => ({ delegate: [lazy('schema')] }) });

      expect((await team.run(TICKET)).status).toBe('blocked');
      expect(schema).not.toHaveBeenCalled();
    });

    test('attention reaches the specialist that it names, while both work, and no other', async () => {
      const { team } = await serve({
        async scout({ send, inbox }) {
          send({ type: 'signal.attention', to: ['schema'], summary: 'Look at 0042' });
          return (await inbox.wait(LONG)).map(({ summary }) => summary);
        },
        async schema({ send, inbox }) {
          const [{ from, summary }] = await inbox.wait(LONG);
          send({ type: 'signal.attention', to: ['scout'], summary: 'Seen' });
          return { from, summary };
        },
        docs: ({ inbox }) => inbox.wait(1000),
      });

      expect((await team.run(TICKET)).output).toEqual({
        scout: ['Seen'],
        schema: { from: 'scout', summary: 'Look at 0042' },
        docs: [],
      });
    });

    test("a reviewer's conflict that nobody can decide deepens the route, and is decided there", async () => {
      const conflict = {
        type: 'signal.conflict',
        summary: 'The rewrite loses rows',
        evidence: ['export.sql:12'],
      };
      const { team } = await serve(
        { reviewer: ({ send }) => send(conflict) },
        {
          digest: ({ round }) => ({ delegate: [brief('reviewer', { angle: `Pass ${round}.` })] }),
          arbitrate: ({ route }) => (route === 'deep' ? { decision: 'Keep the column' } : undefined),
        },
      );
      const outcome = await team.run(TICKET);

      expect(outcome).toMatchObject({ status: 'completed', route: 'deep' });
      expect(outcome.conflicts.at(-1)).toMatchObject({ from: 'reviewer', decision: 'Keep the column' });
    });

    test('a handoff starts whoever waits for it, while its sender goes on', async () => {
      const { team } = await serve(
        {
          async author({ send, inbox }) {
            send({ type: 'signal.handoff', summary: 'A first draft', output: 'draft' });
            return (await inbox.wait(LONG))[0].summary;
          },
          editor({ inputs, send }) {
            send({ type: 'signal.attention', to: ['author'], summary: `Read the ${inputs.author}` });
          },
        },
        { digest: () => ({ delegate: [brief('author'), brief('editor', { inputs: ['author'] })] }) },
      );

      expect((await team.run(TICKET)).output).toEqual({ author: 'Read the draft', editor: null });
    });

    test('a blocker cancels its sender and deepens the route', async () => {
      const { team } = await serve({
        schema(args) {
          if (args.route !== 'fast') return args.route;
          args.send({ type: 'signal.confidence', level: 'blocker', summary: 'Too tangled for a quick look' });
          return untilAborted(args);
        },
      });
      const outcome = await team.run(TICKET, { route: 'fast' });

      expect(outcome).toMatchObject({ status: 'completed', output: { schema: 'standard' } });
      expect(statusesOf(outcome)).toEqual(['schema:cancelled', 'schema:done']);
    });

    test('an escalation interrupts all running work', async () => {
      const work = endlessWork();
      const { team } = await serve({
        schema: work.execute,
        async secrets(args) {
          await work.begun;
          args.send({ type: 'signal.escalation', reason: 'unsafe', summary: 'A live key is in the diff' });
          await untilAborted(args);
        },
      });
      const outcome = await team.run(TICKET);

      expect(outcome.status).toBe('blocked');
      expect(statusesOf(outcome)).toEqual(['schema:cancelled', 'secrets:cancelled']);
      await eventually(() => expect(work.abortedFor).toMatchObject({ code: 'aborted' }));
    });

    test('an abort signal cancels the run and its work', async () => {
      const work = endlessWork();
      const { team } = await serve({ schema: work.execute });
      const cancelling = new AbortController();
      const running = team.run(TICKET, { abortSignal: cancelling.signal });
      await work.begun;
      cancelling.abort();

      expect((await running).status).toBe('cancelled');
      await eventually(() => expect(work.abortedFor).toMatchObject({ code: 'aborted' }));
    });

    test('a run waits for a question, refuses a bad answer, and repeats no step when it goes on', async () => {
      const charge = vi.fn(() => 'receipt');
      const { team } = await serve({
        async billing({ step, ask, spend }) {
          const receipt = await step('charge', () => {
            spend({ totalTokens: 7 });
            return charge();
          });
          return [receipt, await ask('ship', { text: 'Ship it?', schema: z.boolean() })];
        },
      });
      const { runId, status, questions } = await team.run(TICKET);
      expect([status, questions]).toEqual([
        'waiting',
        [
          {
            id: 'q1',
            kind: 'input',
            schema: expect.objectContaining({ type: 'boolean' }),
            text: 'Ship it?',
            path: ['billing'],
          },
        ],
      ]);

      const refusal = (answers) => team.resume(runId, { answers }).catch(({ code }) => code);
      expect(await refusal({ q9: true })).toBe('unknown-question');
      expect(await refusal({ q1: 'perhaps' })).toBe('invalid-answer');
      const outcome = await team.resume(runId, { answers: { q1: true } });

      expect(outcome).toMatchObject({ output: { billing: ['receipt', true] }, usage: { totalTokens: 7 } });
      expect(charge).toHaveBeenCalledOnce();
      expect(await team.resume(runId)).toEqual(outcome);
    });

    test('an approved step ends before the run waits on another question', async () => {
      // Longer than a round trip to a worker, within which a run that did not know of the step would wait.
      const pay = vi.fn((key) => sleep(1000, key));
      const { team } = await serve({
        billing: ({ ask, step }) =>
          Promise.all(['x', 'y'].map((key) => ask(key, { text: key }).then(() => step(key, () => pay(key))))),
      });
      const { runId } = await team.run(TICKET);
      const { questions } = await team.resume(runId, { answers: { q1: true } });
      const { output } = await team.resume(runId, { answers: { q2: true } });

      expect(questions).toMatchObject([{ id: 'q2' }]);
      expect(output).toEqual({ billing: ['x', 'y'] });
      expect(pay.mock.calls).toEqual([['x'], ['y']]);
    });

    test('a spent token budget aborts running work, and keeps what is finished', async () => {
      const { team } = await serve(
        {
          schema: () => 'safe',
          async docs(args) {
            args.spend({ totalTokens: 120 });
            await untilAborted(args);
          },
        },
        { digest: () => ({ delegate: [brief('schema'), brief('docs', { inputs: ['schema'] })] }) },
      );
      const outcome = await team.run(TICKET, { budget: { totalTokens: 100 } });

      expect(outcome).toMatchObject({
        status: 'partial',
        reason: { code: 'budget' },
        usage: { totalTokens: 120 },
      });
      expect(statusesOf(outcome)).toEqual(['schema:done', 'docs:cancelled']);
    });

    test('a time budget ends a run that hangs', async () => {
      const { team } = await serve({ schema: untilAborted });

      expect(await team.run(TICKET, { budget: { timeMs: 1000 } })).toMatchObject({
        status: 'partial',
        reason: { code: 'budget' },
      });
    });

    test('a specialist that times out fails, and one that throws is tried again', async () => {
      const { team } = await serve({
        slow: { execute: untilAborted, timeoutMs: 500 },
        flaky: {
          maxRetries: 1,
          execute({ attempt }) {
            if (attempt === 1) throw new Error('Overloaded');
            return attempt;
          },
        },
      });

      expect((await team.run(TICKET)).results).toMatchObject([{ error: { code: 'timeout' } }, { output: 2 }]);
    });

    test("a nested team shares the run's context, usage and questions", async () => {
      const probes = innerTeamOf({
        async probe({ context, spend, ask }) {
          const answer = await ask('replica', { text: 'Which replica?' });
          spend({ cost: 2 });
          return `${context.region}/${answer}`;
        },
      });
      const { team } = await serve({ probes }, { context: { region: 'eu' } });
      const { runId, questions } = await team.run(TICKET);

      expect(questions).toMatchObject([{ path: ['probes', 'probe'] }]);
      expect(await team.resume(runId, { answers: { [questions[0].id]: 'b' } })).toMatchObject({
        status: 'completed',
        output: { probes: { probe: 'eu/b' } },
        usage: { cost: 2 },
      });
    });

    test('a specialist that is a statechart sends and receives signals', async () => {
      const logic = createMachine({
        context: ({ input }) => ({ parent: input.parent }),
        entry: sendTo(({ context }) => context.parent, {
          type: 'signal.attention',
          to: ['echo'],
          summary: 'ping',
        }),
        initial: 'listening',
        states: {
          listening: {
            on: {
              'signal.attention': {
                target: 'done',
                actions: assign({ heard: ({ event }) => event.summary }),
              },
            },
          },
          done: { type: 'final' },
        },
        output: ({ context }) => context.heard,
      });
      const { team } = await serve({
        chart: { logic },
        async echo({ inbox, send }) {
          const [{ summary }] = await inbox.wait(LONG);
          send({ type: 'signal.attention', to: ['chart'], summary: `${summary} pong` });
        },
      });

      expect((await team.run(TICKET)).output.chart).toBe('ping pong');
    });

    test('a stream has live progress among the stored events, in order, and the trace has the rest', async () => {
      let goOn;
      const heard = new Promise((resolve) => {
        goOn = resolve;
      });
      const { team, store } = await serve({
        async schema({ progress }) {
          progress('reading');
          await heard;
          progress('writing');
        },
      });
      const events = [];
      for await (const event of team.stream(TICKET)) {
        events.push(event);
        if (event.type === 'progress') goOn();
      }

      expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
      expect(events.flatMap(({ text }) => text ?? [])).toEqual(['reading', 'writing']);
      expect(events.at(-1).type).toBe('run.finished');
      const trace = await readTrace(store, events[0].runId);
      expect(trace.events).toEqual(events.filter(({ type }) => type !== 'progress'));
    });

    test('values of several megabytes arrive whole', async () => {
      const log = 'é"\\\n'.repeat(400_000);
      const { team } = await serve(
        { schema: ({ inputs, step }) => step('copy', () => inputs.log) },
        { digest: () => ({ delegate: [brief('schema', { inputs: ['log'] })] }) },
      );
      const outcome = await team.run({ ticket: TICKET, attachments: { log } });

      expect(outcome.output.schema === log).toBe(true);
    });

    test('a run id is used once in its scope, and recall stays in the scope', async () => {
      const { team } = await serve(
        { schema: () => null },
        {
          digest: ({ recalled }) =>
            recalled.length ? { answer: 'recalled' } : { delegate: [brief('schema')] },
        },
      );
      const run = (scope, runId) => team.run(TICKET, { scope, runId });
      await run('acme', 'eu/1');

      await expect(run('acme', 'eu/1')).rejects.toMatchObject({ code: 'run-exists' });
      await expect(team.resume('eu/1')).rejects.toMatchObject({ code: 'run-not-found' });
      expect((await run('acme/eu', '1')).output).toEqual({ schema: null });
      expect((await run('acme', 'eu/2')).output).toBe('recalled');
    });
  });
}
