/**
 * Compares a forwarded ticket with a digest on a real model, and counts how often a plan passes the gate.
 * It exits with 1 if the provider fails, and with 2 for a wrong flag.
 */
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { defaultSettingsMiddleware, generateText, wrapLanguageModel } from 'ai';
import { type Coordinator, createTeam } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';

const USAGE = `Usage: npx tsx bench/quality.ts --model URL --name NAME [flags]

  --model URL     An OpenAI-compatible address, such as http://127.0.0.1:11434/v1
  --name NAME     The model's name there (default: MODEL_NAME). A key goes in MODEL_API_KEY
  --tasks N       Run only the first N tasks
  --max-tokens N  The limit of each reply (default 4000)`;

const ROLES = {
  billing: 'Works out prices, bills and refunds',
  stock: 'Works out quantities of goods',
  planning: 'Works out durations, days and head counts',
};
const INSTRUCTIONS = 'Keep an answer short, and end it with the number that was asked for.';
const TASKS_AT_ONCE = 2;

interface Task {
  /** Who should get the ticket. */
  to: keyof typeof ROLES;
  ticket: string;
  answer: number;
}

type Model = ReturnType<typeof connect>;
type Flags = ReturnType<typeof readFlags>;

function readFlags() {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { model: text, name: text, tasks: text, 'max-tokens': text } });
  const count = z.coerce.number().int().positive();
  const flags = z
    .object({
      model: z.url({ protocol: /^https?$/ }),
      name: z.string().min(1),
      tasks: count.optional(),
      'max-tokens': count.default(4000),
    })
    .safeParse({ name: process.env.MODEL_NAME, ...values });
  if (!flags.success) throw new Error(z.prettifyError(flags.error));
  return flags.data;
}

function connect(flags: Flags) {
  const provider = createOpenAICompatible({
    name: 'model',
    baseURL: flags.model,
    apiKey: process.env.MODEL_API_KEY,
    supportsStructuredOutputs: true,
    includeUsage: true,
  });
  const settings = { temperature: 0, maxOutputTokens: flags['max-tokens'] };
  return wrapLanguageModel({
    model: provider(flags.name),
    middleware: defaultSettingsMiddleware({ settings }),
  });
}

const numbersIn = (text: string) =>
  Array.from(text.matchAll(/\d[\d,]*(\.\d+)?/g), ([number]) => Number(number.replaceAll(',', '')));

/** Only the last number that is not from the ticket counts, so a reply cannot be right by listing many. */
function isCorrect(output: unknown, { ticket, answer }: Task): boolean {
  const given = numbersIn(ticket);
  return numbersIn(String(output ?? '')).findLast((number) => !given.includes(number)) === answer;
}

/** The gate refuses a forwarded ticket, so this is one plain call. Choosing the right specialist costs it nothing. */
async function forward(model: Model, task: Task) {
  const system = `Your role: ${ROLES[task.to]}\n\n${INSTRUCTIONS}`;
  const { text, usage } = await generateText({ model, system, prompt: task.ticket });
  return { output: text, tokens: usage.totalTokens ?? 0 };
}

async function delegate(model: Model, task: Task) {
  const options = { model, instructions: INSTRUCTIONS };
  const coordinator = modelCoordinator(options);
  /** What became of each try at the first plan. */
  const tries: string[] = [];
  const digest: Coordinator['digest'] = async (args) => {
    if (args.round === 1) tries.push('no plan');
    const plan = await coordinator.digest(args);
    const endsRun = typeof plan === 'object' && ('answer' in plan || 'cannotProceed' in plan);
    if (args.round === 1 && !endsRun) tries[tries.length - 1] = 'passed';
    return plan;
  };
  const roster = Object.entries(ROLES).map(([name, description]) => [
    name,
    modelSpecialist({ ...options, description }),
  ]);
  const team = createTeam({
    name: 'quality',
    coordinator: { ...coordinator, digest },
    specialists: Object.fromEntries(roster),
  });

  const codes: string[] = [];
  const { status, reason, output, usage } = await team.run(task.ticket, {
    budget: { totalTokens: 30_000 },
    onEvent(event) {
      if (event.type !== 'digest.rejected' || event.round > 1) return;
      tries[tries.length - 1] = 'refused';
      codes.push(...new Set(event.rejections.map(({ code }) => code)));
    },
  });
  // Ollama breaks off the reply of a model that repeats itself. That is the model's fault, not the provider's.
  const brokeOff = reason?.message.includes('without a finish reason');
  if (reason && !brokeOff && ['model-failed', 'model-rate-limited', 'timeout'].includes(reason.code))
    throw new Error(reason.message);
  return { output, tokens: usage.totalTokens, status, tries, codes };
}

async function measure(flags: Flags) {
  const model = connect(flags);
  const lines = readFileSync(new URL('fixtures/tasks.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const tasks = lines.slice(0, flags.tasks).map((line): Task => JSON.parse(line));
  const runTask = async (task: Task) => {
    const row = { task, forwarded: await forward(model, task), team: await delegate(model, task) };
    console.error(JSON.stringify(row));
    return row;
  };
  const rows: Awaited<ReturnType<typeof runTask>>[] = [];
  while (tasks.length > 0) rows.push(...(await Promise.all(tasks.splice(0, TASKS_AT_ONCE).map(runTask))));

  const score = (arm: 'forwarded' | 'team', some = rows) => ({
    tasks: some.length,
    correct: some.filter((row) => isCorrect(row[arm].output, row.task)).length,
    'tokens a task': Math.round(some.reduce((sum, row) => sum + row[arm].tokens, 0) / (some.length || 1)),
  });
  const briefed = rows.filter(({ team }) => team.tries.includes('passed'));
  console.table({
    'forwarded ticket': score('forwarded'),
    team: score('team'),
    'forwarded ticket, where a digest passed': score('forwarded', briefed),
    'team, where a digest passed': score('team', briefed),
  });

  const countTry = (index: number) => {
    const count = (fate: string) => rows.filter(({ team }) => team.tries[index] === fate).length;
    return { passed: count('passed'), refused: count('refused'), 'no plan': count('no plan') };
  };
  console.table({ 'try 1': countTry(0), 'try 2': countTry(1), 'try 3': countTry(2) });
  const codes = rows.flatMap(({ team }) => team.codes);
  for (const code of new Set(codes))
    console.log(`Plans refused as ${code}: ${codes.filter((other) => other === code).length}`);
}

let flags: Flags;
try {
  flags = readFlags();
} catch (error) {
  console.error(`${(error as Error).message}\n\n${USAGE}`);
  process.exit(2);
}
await measure(flags).catch((error: Error) => {
  console.error(`The model at ${flags.model} failed: ${error.message}`);
  process.exitCode = 1;
});
