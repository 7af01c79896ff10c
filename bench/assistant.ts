/**
 * How often the assistant cites a right note first, and whether it says so when it is unsure.
 * `assistant-questions.json` gives each question a pattern for its right notes, or null if no note answers it.
 * The questions and patterns are model-labelled. SET is one of these, and FOLDER holds its notes:
 *
 *   npm      docs/content of npm 11.19
 *   undici   docs/docs of undici 6.29
 *   ai       copies of 02-foundations, 03-agents and 03-ai-sdk-core, from docs of ai 6.0
 *
 *   npx tsx bench/assistant.ts SET FOLDER
 */
import { readFileSync } from 'node:fs';
import { readFiles } from '../examples/assistant/read-files.js';
import team from '../examples/assistant/team.js';

const sets: Record<string, Record<string, string | null>> = JSON.parse(
  readFileSync(new URL('assistant-questions.json', import.meta.url), 'utf8'),
);
const [set = '', folder] = process.argv.slice(2);
const questions = sets[set];
if (!questions || !folder) {
  console.error(`Usage: npx tsx bench/assistant.ts ${Object.keys(sets).join('|')} FOLDER`);
  process.exit(2);
}

const notes = readFiles(folder);
const counts: Record<string, number> = {};
for (const [ticket, pattern] of Object.entries(questions)) {
  const outcome = await team.run({ ticket, attachments: { notes } });
  if (outcome.status !== 'completed') throw new Error(`${ticket}: ${outcome.reason?.message}`);

  const { found, sure, citations } = outcome.output;
  const file = citations[0]?.file ?? '';
  const right = found ? pattern !== null && new RegExp(pattern).test(file) : pattern === null;
  const verdict = `${right ? 'right' : 'wrong'}, ${found ? (sure ? 'sure' : 'unsure') : 'no answer'}`;
  counts[verdict] = (counts[verdict] ?? 0) + 1;
  console.log(`${verdict.padEnd(17)} ${ticket} ${file}`);
}
console.table(counts);
