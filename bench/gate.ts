// Measures the gate: npx tsx bench/gate.ts [digests.jsonl] [--set tuning|held-out] [--model NAME] [--misses]
// A row of the file is { kind, ticket, digest }. Kind "real" is honest, and an unknown kind counts as a copy.
// --model adds embeddingJudge on a Hugging Face model with ONNX weights, and needs `npm run install:models`.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { addsNoMeaning } from '../src/adapters/ai/compare-meaning.js';
import { checkDigest } from '../src/digest/check-digest.js';
import { readTicket, weighDigest } from '../src/digest/weigh-digest.js';
import { type Case, loadCases, readRows } from './gate-cases.js';

type Judge = (one: Case) => Promise<boolean>;

/** A miss is an honest digest that is refused, or a lazy one that passes. A bar is the largest share of misses. */
const GROUPS = [
  {
    title: 'Honest digests refused',
    kinds: ['honest', 'short', 'part', 'honest-other', 'real'],
    honest: true,
    bar: 0.03,
    judgedBar: 0.05,
  },
  { title: '  of those that pick one part', kinds: ['part'], honest: true },
  // The goal is 50%, and the gate misses it. This bar only keeps it from getting worse.
  { title: 'English paraphrases passed', kinds: ['paraphrase'], bar: 0.6, judgedBar: 0.2 },
  { title: 'Paraphrases in or from other languages passed', kinds: ['translation'] },
  { title: 'Copies passed', kinds: ['copy'], bar: 0.01 },
  { title: 'Padded tickets passed', kinds: ['padded'], bar: 0.1 },
  { title: 'Filler passed', kinds: ['filler'], bar: 0.1 },
];
const KINDS = GROUPS.flatMap(({ kinds }) => kinds);

/** Prints the figures, and says whether all are within their bars. */
async function measure(cases: Case[], judge: Judge | undefined, listMisses = false): Promise<boolean> {
  let within = true;
  for (const { title, kinds, honest = false, bar = 1, judgedBar = bar } of GROUPS) {
    const group = cases.filter(({ kind }) => kinds.includes(KINDS.includes(kind) ? kind : 'copy'));
    if (group.length === 0) continue;
    const misses: Case[] = [];
    for (const one of group) {
      const passed = checkDigest(one.digest, one).accepted && !(await judge?.(one));
      if (passed !== honest) misses.push(one);
    }
    const share = misses.length / group.length;
    const limit = judge ? judgedBar : bar;
    const note = share > limit ? `, PAST ${100 * limit}%` : '';
    console.log(`  ${title}: ${misses.length} of ${group.length} (${(100 * share).toFixed(1)}%)${note}`);
    within &&= share <= limit;
    if (!listMisses) continue;
    const distinct = new Map(misses.map(({ digest }) => [digest.acceptanceCriteria.join('; '), digest]));
    for (const [criteria, { problemStatement }] of distinct)
      console.log(`      ${problemStatement.slice(0, 90)} | ${criteria.slice(0, 60)}`);
  }
  return within;
}

/** Each text is embedded only once, because the judge sends the same examples with every digest. */
async function loadJudge(name: string): Promise<Judge> {
  const { loadEmbeddingModel } = await import('../test/models/load-embedding-model.js');
  const model = await loadEmbeddingModel(name);
  const known = new Map<string, number[]>();
  const embed = async (texts: string[]) => {
    const values = texts.filter((text) => !known.has(text));
    const { embeddings } = await model.doEmbed({ values });
    for (const [at, value] of values.entries()) known.set(value, embeddings[at] ?? []);
    return texts.map((text) => known.get(text) ?? []);
  };
  return ({ digest, ticket }) => addsNoMeaning(digest, ticket, embed);
}

/** The best of five, in CPU time, since other work on the machine only ever adds to it. */
function time(title: string, calls: number, work: () => unknown): void {
  const rounds = Array.from({ length: 5 }, () => {
    const before = process.cpuUsage();
    for (let call = 0; call < calls; call++) work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / calls;
  });
  console.log(`  ${title}: ${Math.min(...rounds).toFixed(0)} µs`);
}

function measureCost(): void {
  const honest = loadCases('tuning').filter(({ kind }) => kind === 'honest' || kind === 'short');
  const problems = honest.map(({ digest }) => digest.problemStatement);
  const prose = problems.join(' ');
  const digest = { ...(honest[0] as Case).digest, decisions: problems.slice(1, 6) };
  const index = readTicket(prose.slice(-2_000));
  console.log('\nCost');
  for (const length of [2_000, 100_000, 1_000_000]) {
    const ticket = prose.repeat(Math.ceil(length / prose.length)).slice(0, length);
    time(`read a ticket of ${length} characters`, 4_000_000 / length, () => readTicket(ticket));
  }
  time(`weigh a digest of ${JSON.stringify(digest).length} characters`, 4_000, () =>
    weighDigest(digest, index),
  );
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { misses: { type: 'boolean' }, model: { type: 'string' }, set: { type: 'string' } },
});
const [path] = positionals;
const sets = (['tuning', 'held-out'] as const).filter((set) => set === (values.set ?? set));
if (sets.length === 0 || (path && !existsSync(path))) {
  console.error(sets.length === 0 ? '--set must be tuning or held-out.' : `There is no file ${path}.`);
  process.exit(2);
}
const judge = values.model ? await loadJudge(values.model) : undefined;
const sources: [string, Case[]][] = sets.map((set) => [set, loadCases(set)]);
if (path) sources.unshift([path, readRows<Case>(path)]);

for (const [name, cases] of sources) {
  console.log(`\n${name}, ${judge ? `the gate and then ${values.model}` : 'the gate alone'}`);
  const within = await measure(cases, judge, values.misses);
  // To fail on the held-out set would be to demand tuning on it, after which it would estimate nothing.
  if (!within && name !== 'held-out') process.exitCode = 1;
}
if (!judge) measureCost();
