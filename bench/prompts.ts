/**
 * How much text a team of 16 sends to its models, schemas included, beside the same calls written by hand:
 * `npx tsx bench/prompts.ts`. It exits with 1 if a total is past its ceiling, or if any answer was cut on its way.
 */
import { generateText, Output, simulateStreamingMiddleware, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { createTeam, type Digest } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';

type Call = MockLanguageModelV3['doGenerateCalls'][number];

type Shape = keyof typeof CEILINGS;

const CEILINGS = { parallel: 48_000, chain: 80_000 };
const sized = (text: string, length: number) => text.repeat(Math.ceil(length / text.length)).slice(0, length);
const names = Array.from({ length: 16 }, (_, index) => `specialist-${index + 1}`);
const ticket = sized(
  'Customers report that checkout fails since the last release, and we need to know why. ',
  2000,
);
const answerOf = (name: string) =>
  sized(`${name} found its connection pool healthy during the window. `, 1500);

/** 400 characters of brief. */
function digestOf(to: string, inputs: string[]): Digest {
  return {
    problemStatement: sized(
      `Compare latency and error rates of ${to} before and after deploy 4.2 at 09:14 UTC. `,
      220,
    ),
    acceptanceCriteria: [sized('Cites log lines with timestamps for each anomaly found. ', 60)],
    recalledContext: sized('The payment gateway was ruled out. ', 40),
    decisions: [sized('Staging traffic is out of scope. ', 40)],
    handoff: { to, deliverable: sized('A ranked list of anomalies. ', 40), inputs },
  };
}

function recordingModel(calls: Call[], reply: (call: Call) => string) {
  const model = new MockLanguageModelV3({
    async doGenerate(call) {
      calls.push(call);
      return {
        content: [{ type: 'text', text: reply(call) }],
        finishReason: { unified: 'stop', raw: 'stop' },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
  return wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() });
}

function textOf({ prompt }: Call): string {
  return prompt
    .flatMap(({ content }) =>
      typeof content === 'string'
        ? content
        : content.map((part) => ('text' in part ? part.text : JSON.stringify(part))),
    )
    .join('');
}

const roleOf = (name: string) => `Reads the logs of ${name}`;
const inputsOf = (shape: Shape, index: number) =>
  shape === 'chain' && index > 0 ? names.slice(index - 1, index) : [];
const coordinatorModel = (calls: Call[], plan: object) =>
  recordingModel(calls, (call) => (call.responseFormat?.type === 'json' ? JSON.stringify(plan) : 'Done.'));

async function runTeam(shape: Shape, calls: Call[]) {
  const delegate = names.map((name, index) => digestOf(name, inputsOf(shape, index)));
  const member = (name: string) =>
    modelSpecialist({ model: recordingModel(calls, () => answerOf(name)), description: roleOf(name) });
  const team = createTeam({
    name: 'prompts',
    coordinator: modelCoordinator({ model: coordinatorModel(calls, { route: 'deep', delegate }) }),
    specialists: Object.fromEntries(names.map((name) => [name, member(name)])),
  });
  const outcome = await team.run(ticket);
  if (outcome.status !== 'completed')
    throw new Error(`The run is ${outcome.status}: ${outcome.reason?.message}`);
}

/** The least that does the job with the AI SDK alone. It has no signals, and does not mark quoted text. */
async function runByHand(shape: Shape, calls: Call[]) {
  const tasks = names.map((to, index) => {
    const { handoff, ...fields } = digestOf(to, inputsOf(shape, index));
    return { to, brief: [...Object.values(fields), handoff.deliverable].join('\n'), needs: handoff.inputs };
  });
  const model = coordinatorModel(calls, { tasks });
  const task = z.object({ to: z.enum(names), brief: z.string(), needs: z.array(z.string()) });
  const roster = names.map((name) => `${name}: ${roleOf(name)}`).join('\n');
  const { output } = await generateText({
    model,
    system: `Split the ticket into briefs for these specialists. "needs" names those whose answer a brief needs.\n${roster}`,
    prompt: ticket,
    output: Output.object({ schema: z.object({ tasks: z.array(task) }) }),
  });
  const answers = new Map<string, string>();
  for (const { to, brief, needs } of output.tasks) {
    const { text } = await generateText({
      model: recordingModel(calls, () => answerOf(to)),
      system: roleOf(to),
      prompt: [brief, ...needs.map((name) => answers.get(name))].join('\n\n'),
    });
    answers.set(to, `${to}:\n${text}`);
  }
  const prompt = [ticket, ...answers.values()].join('\n\n');
  await generateText({ model, system: 'Answer the ticket from these results.', prompt });
}

async function measure(shape: Shape, run: typeof runTeam) {
  const calls: Call[] = [];
  await run(shape, calls);
  const sum = (size: (call: Call) => number) => calls.reduce((total, call) => total + size(call), 0);
  const readersOf = (name: string) => calls.filter((call) => textOf(call).includes(answerOf(name))).length;
  const readersDue = (index: number) => (shape === 'chain' && index < names.length - 1 ? 2 : 1);
  const prompts = sum((call) => textOf(call).length);
  const tools = sum((call) => (call.tools ? JSON.stringify(call.tools).length : 0));
  const schemas = sum(({ responseFormat: format }) =>
    format?.type === 'json' ? JSON.stringify(format.schema).length : 0,
  );
  return {
    calls: calls.length,
    prompts,
    tools,
    'response schemas': schemas,
    total: prompts + tools + schemas,
    'answers cut': names.filter((name, index) => readersOf(name) < readersDue(index)).length,
  };
}

const rows: Record<string, object> = {};
for (const shape of ['parallel', 'chain'] as const) {
  const team = await measure(shape, runTeam);
  rows[`${shape}, Signalbox`] = { ...team, ceiling: CEILINGS[shape] };
  rows[`${shape}, by hand`] = await measure(shape, runByHand);
  if (team.total > CEILINGS[shape] || team['answers cut'] > 0) process.exitCode = 1;
}
console.table(rows);
