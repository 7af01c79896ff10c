// The CPU time of a model specialist's tool loop, against the AI SDK's own loop with the same model and tool:
//   npx tsx bench/tool-loop.ts [--steps 200] [--rounds 5]
// The contenders take turns, and each figure is a median.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';
import { modelSpecialist } from '../src/adapters/ai/index.ts';
import { createTeam } from '../src/index.ts';

const { values } = parseArgs({
  options: { steps: { type: 'string', default: '200' }, rounds: { type: 'string', default: '5' } },
});
const [steps, rounds] = [Number(values.steps), Number(values.rounds)];
if (![steps, rounds].every((count) => Number.isInteger(count) && count >= 1)) {
  console.error('--steps and --rounds are whole numbers from 1.');
  process.exit(2);
}

let toolCalls = 0;
const tools = {
  read: tool({
    inputSchema: z.object({ page: z.number() }),
    execute: () => `${++toolCalls}`.padEnd(2000, 'x'),
  }),
};
const ending = {
  finishReason: { unified: 'stop' as const, raw: 'stop' },
  usage: {
    inputTokens: { total: 90, noCache: 90, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 10, text: 10, reasoning: 0 },
  },
};
const digest = {
  problemStatement: 'A gateway retry captured order 1142 a second time on 3 May.',
  acceptanceCriteria: ['Exactly one capture remains on the ledger'],
  recalledContext: '',
  decisions: ['Refund to the original card'],
  handoff: { to: 'reader', deliverable: 'A confirmation for the customer' },
};

/** A model that calls the tool in every step but the last. It has only one of the two ways to reply. */
function createModel(streams: boolean): MockLanguageModelV3 {
  let page = 0;
  const nextCall = () => {
    // The mock keeps every request, which a real model does not.
    model.doGenerateCalls.length = model.doStreamCalls.length = 0;
    if (++page >= steps) return undefined;
    return {
      type: 'tool-call' as const,
      toolCallId: `c${page}`,
      toolName: 'read',
      input: `{"page":${page}}`,
    };
  };
  const doGenerate = async () => ({
    content: [nextCall() ?? { type: 'text' as const, text: 'Done.' }],
    ...ending,
    warnings: [],
  });
  const doStream = async () => {
    const call = nextCall();
    const text = [
      { type: 'text-start' as const, id: 't' },
      { type: 'text-delta' as const, id: 't', delta: 'Done.' },
      { type: 'text-end' as const, id: 't' },
    ];
    const chunks = [...(call ? [call] : text), { type: 'finish' as const, ...ending }];
    return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
  };
  const model = new MockLanguageModelV3(streams ? { doStream } : { doGenerate });
  return model;
}

async function runSdk(streams: boolean): Promise<unknown> {
  const settings = { model: createModel(streams), prompt: 'Read.', tools, stopWhen: stepCountIs(steps) };
  return streams ? streamText(settings).text : (await generateText(settings)).text;
}

async function runSignalbox(streams: boolean): Promise<unknown> {
  const reader = modelSpecialist({
    model: createModel(streams),
    description: 'Reads',
    tools,
    maxSteps: steps,
  });
  const coordinator = { digest: () => ({ delegate: [digest] }) };
  const { results } = await createTeam({ name: 'loop', specialists: { reader }, coordinator }).run(
    'I paid twice.',
  );
  return results[0]?.output;
}

async function cpuMs(run: () => Promise<unknown>): Promise<number> {
  toolCalls = 0;
  const before = process.cpuUsage();
  const output = await run();
  const { user, system } = process.cpuUsage(before);
  assert.deepEqual({ output, toolCalls }, { output: 'Done.', toolCalls: steps - 1 });
  return (user + system) / 1000;
}

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? Number.NaN;

for (const streams of [false, true]) {
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let round = 0; round <= rounds; round++) {
    ours.push(await cpuMs(() => runSignalbox(streams)));
    theirs.push(await cpuMs(() => runSdk(streams)));
  }
  // The first round only warms up.
  const [signalbox, sdk] = [median(ours.slice(1)), median(theirs.slice(1))];
  console.log(
    `${steps} steps: Signalbox ${signalbox.toFixed(0)} ms, ${streams ? 'streamText' : 'generateText'} ${sdk.toFixed(0)} ms, ratio ${(signalbox / sdk).toFixed(2)}`,
  );
}
