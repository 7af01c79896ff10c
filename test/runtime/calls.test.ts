import { tool } from 'ai';
import { expect, test } from 'vitest';
import { exportRun, readTrace } from 'xstate-signalbox';
import { modelCoordinator } from 'xstate-signalbox/ai';
import { manualClock } from 'xstate-signalbox/testing';
import { z } from 'zod';
import { readRecording } from '../../src/runtime/recording.js';
import { startModel } from '../adapters/ai/servers/start-model.js';
import { digestFor, planOf, soloTeam } from '../adapters/ai/teams.js';
import { brief, innerTeamOf, TICKET, teamOf, tick, untilAborted } from '../teams.js';

const callsOf = async (team, options) => {
  const { runId } = await team.run(TICKET, options);
  return (await readTrace(team.store, runId)).calls;
};
const lookUp = (execute) => ({ lookUp: tool({ inputSchema: z.object({ n: z.int() }), execute }) });
const lookingUp = (n) => ({ calls: [['lookUp', { n }]] });

test('a step is listed with its path, input, output, usage and times', async () => {
  const clock = manualClock();
  const refund = ({ step, spend }) =>
    step(
      'pay',
      async () => {
        await clock.advance(40);
        spend({ cost: 2 });
        return { paid: true };
      },
      { name: 'refund', input: { cents: 500 } },
    );
  const team = teamOf({ first: () => 1, billing: innerTeamOf({ quiet: () => 1, refund }) });
  const [call, ...others] = await callsOf(team, { clock });

  expect(others).toEqual([]);
  expect(call).toEqual({
    kind: 'step',
    name: 'refund',
    key: 'pay',
    path: ['billing', 'refund'],
    caller: 'execute',
    input: { cents: 500 },
    output: { paid: true },
    usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0, cost: 2 },
    startedAt: call.endedAt - 40,
    endedAt: clock.now(),
  });
});

test("a coordinator's and a policy's steps are listed, and a later round's have its path", async () => {
  const note = (name) => (args) => args.step(name, () => name);
  const team = teamOf(
    { a: note('one'), b: note('two') },
    {
      digest: async ({ step, round }) => {
        await step('plan', () => round);
        return round === 1 ? { delegate: [brief('a')], next: 'digest' } : { delegate: [brief('b')] };
      },
      policy: async ({ type, step }) => ({
        verdict: type === 'output' ? await step('judge', () => 'allow') : 'allow',
      }),
    },
  );
  expect((await callsOf(team)).map(({ caller, path, name }) => `${caller} ${path} ${name}`)).toEqual([
    'digest  plan',
    'execute a one',
    'digest  plan',
    'execute b two',
    'policy  judge',
  ]);
});

test.each(['step', 'model'])(
  'a %s that threw has its error, and one that was aborted is unfinished',
  async (kind) => {
    const controller = new AbortController();
    const team = teamOf({
      a: async (args) => {
        await args.step('first', () => Promise.reject(new Error('No route.')), { kind }).catch(() => {});
        const hang = () => tick().then(() => controller.abort()) && untilAborted(args);
        await args.step('second', hang, { kind, input: 'Is it safe?' });
      },
    });
    const [failed, aborted] = await callsOf(team, { abortSignal: controller.signal });
    expect(failed).toMatchObject({ kind, name: 'first', error: 'No route.', endedAt: expect.any(Number) });
    expect(aborted).toMatchObject({ kind, name: 'second', input: 'Is it safe?', unfinished: true });
  },
);

test('steps that run together each keep their own usage', async () => {
  const pay = ({ step, spend }, cost) => step(`pay ${cost}`, async () => spend({ cost }), { kind: 'model' });
  const team = teamOf({ a: (args) => Promise.all([pay(args, 1), pay(args, 2), pay(args, 3)]) });
  expect((await callsOf(team)).map(({ usage }) => usage.cost)).toEqual([1, 2, 3]);
});

test('a model call shows what it adds to its conversation, and a failed tool shows its error', async () => {
  const script = [planOf([digestFor('solo')]), lookingUp(1), lookingUp(2), 'Two readers.'];
  const { model } = await startModel('compatible', script);
  const tools = lookUp(({ n }) => (n === 1 ? 'ledger.sql' : Promise.reject(new Error('Offline.'))));
  const calls = await callsOf(soloTeam({ model, tools }, { coordinator: modelCoordinator({ model }) }));

  expect(calls.map(({ kind }) => kind)).toEqual(['model', 'model', 'tool', 'model', 'tool', 'model']);
  const [plan, first, found, second, failed, last] = calls;
  expect(plan.input.messages[0].text).toContain(TICKET);
  expect(first.input.system).toContain('Reads migrations');
  expect(first.input.messages[0].text).toContain('legacy_total');
  expect(first.output.toolCalls).toEqual([{ name: 'lookUp', input: { n: 1 } }]);
  expect(first.usage.totalTokens).toBeGreaterThan(0);
  expect(found).toMatchObject({ name: 'lookUp', input: { n: 1 }, output: 'ledger.sql' });
  expect(second.input).toEqual({
    model: 'local.chat/test',
    messages: [{ role: 'tool', text: 'lookUp: ledger.sql' }],
  });
  expect(failed.error).toContain('Offline.');
  expect(last.output).toEqual({ text: 'Two readers.' });
});

test('a refused model call keeps its prompt, unless recordPrompts is false', async () => {
  const { model } = await startModel('compatible', () => ({ status: 400, text: 'Unknown model.' }));
  const [shown] = await callsOf(soloTeam({ model }));
  expect(shown.error).toContain('Unknown model.');
  expect(shown.input.system).toContain('Reads migrations');

  const team = soloTeam({ model }, { recordPrompts: false });
  const { runId } = await team.run(TICKET);
  expect((await readTrace(team.store, runId)).calls).toMatchObject([{ kind: 'model', name: 'model:1' }]);
  expect(JSON.stringify(await exportRun(team.store, runId))).not.toContain('Reads migrations');
});

test("the stored bytes grow in step with a loop's steps", async () => {
  const bytesAfter = async (turns) => {
    let taken = 0;
    const { model } = await startModel('compatible', () => (++taken > turns ? 'Over.' : lookingUp(taken)));
    const team = soloTeam({ model, maxSteps: 100, tools: lookUp(({ n }) => `${n} `.repeat(200)) });
    return JSON.stringify(await exportRun(team.store, (await team.run(TICKET)).runId)).length;
  };
  const [ten, twenty, forty] = [await bytesAfter(10), await bytesAfter(20), await bytesAfter(40)];
  expect(forty - twenty).toBeLessThan(2.1 * (twenty - ten));
});

test('a run is exported as JSON, only within its scope', async () => {
  const team = teamOf({ a: () => 1 });
  const { runId } = await team.run(TICKET, { scope: 'acme' });
  const recording = await exportRun(team.store, runId, { scope: 'acme' });
  expect(JSON.parse(JSON.stringify(recording))).toEqual(recording);
  expect(recording).toMatchObject({ version: 1, run: { runId, status: 'completed' } });
  await expect(exportRun(team.store, runId)).rejects.toMatchObject({ code: 'run-not-found' });
});

test.each([
  ['something else', () => [1], /is not a recording/],
  ['of a newer version', (whole) => ({ ...whole, version: 2 }), /has version 2/],
  ['without entries', (whole) => ({ ...whole, entries: null }), /is damaged: entries/],
  ['cut short', (whole) => ({ ...whole, entries: whole.entries.slice(0, -2) }), /is damaged/],
  ['missing an entry', (whole) => ({ ...whole, entries: whole.entries.toSpliced(2, 1) }), /is damaged/],
])('a recording that is %s is refused by name', async (_, change, message) => {
  const team = teamOf({ a: () => 1 });
  const whole = await exportRun(team.store, (await team.run(TICKET)).runId);
  expect(readRecording(whole, 'a.json').entries).toHaveLength(whole.entries.length);
  expect(() => readRecording(change(whole), 'a.json')).toThrow(message);
  expect(() => readRecording(change(whole), 'a.json')).toThrow(/^a\.json /);
});
