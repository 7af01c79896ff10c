/**
 * How often the incident team names the true origin, and whether it says so when it is unsure.
 * The folder holds log files and a `faults.json` of `{ file, pod, injectedAt }`, with times in UTC.
 *
 *   npx tsx bench/incidents.ts FOLDER
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFiles } from '../examples/incident/read-files.js';
import { readLogs } from '../examples/incident/read-logs.js';
import { groupBy, isError } from '../examples/incident/survey-logs.js';
import team from '../examples/incident/team.js';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npx tsx bench/incidents.ts FOLDER');
  process.exit(2);
}

const faults: { file: string; pod: string; injectedAt: string }[] = JSON.parse(
  readFileSync(join(folder, 'faults.json'), 'utf8'),
);
const rows = [];
for (const { file, pod, injectedAt } of faults) {
  const origin = pod.split('-').slice(0, -2).join('-');
  const start = Date.parse(`${injectedAt.replace(' ', 'T')}Z`);
  const { entries } = readLogs(readFiles([join(folder, file)]));
  // The cut logs lack evidence on purpose, to show what the team says when it cannot know.
  const cuts = {
    whole: entries,
    'after the injection': entries.filter(({ time }) => time >= start),
    'before the injection': entries.filter(({ time }) => time < start),
    'without the origin': entries.filter(({ service }) => service !== origin),
  };
  for (const [cut, kept] of Object.entries(cuts)) {
    const logs = kept.map(({ time, service, level, message, trace, span }) =>
      JSON.stringify({ time: new Date(time), service, level, message, trace, span }),
    );
    const outcome = await team.run({ ticket: 'Where did this incident begin?', attachments: { logs } });
    if (outcome.status !== 'completed') throw new Error(`${file}: ${outcome.reason?.message}`);

    const named = outcome.output.origin;
    const truth = cut === 'before the injection' ? null : origin;
    const errors = groupBy(kept.filter(isError), ({ service }) => service);
    const [loudest] = [...errors].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    const verdict = `${named === truth ? 'right' : 'wrong'}, ${outcome.output.sure ? 'sure' : 'unsure'}`;
    rows.push({ file, cut, named, team: named ? verdict : 'none', counting: loudest === truth });
  }
}

console.table(rows);
for (const [cut, same] of groupBy(rows, (row) => row.cut)) {
  const counts = [...groupBy(same, (row) => row.team)].map(([verdict, { length }]) => `${length} ${verdict}`);
  const counting = same.filter((row) => row.counting).length;
  console.log(`${cut}: ${counts.join('; ')}. Counting errors is right in ${counting} of ${same.length}.`);
}
