// CPU a run of 8 specialists, today's build against a release: npm run build && npx tsx bench/release.ts RELEASE
// RELEASE is a packed file, or a folder in which one is installed. The two take turns, each in its own process.
// With `.` as RELEASE the build is compared with itself, which shows how much of a ratio is noise.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { measureCpu } from './peers/measure-cpu.ts';
import { median } from './peers/median.ts';

const SPECIALISTS = 8;
const BATCHES = 12;
const PAIRS = [
  { where: 'In memory', today: 'build', released: 'release' },
  { where: 'On SQLite', today: 'build-sqlite', released: 'release-sqlite' },
] as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { trials: { type: 'string', default: '5' } },
});
const trials = Number(values.trials);
if (positionals.length !== 1 || !(Number.isInteger(trials) && trials >= 1)) {
  console.error('Usage: npx tsx bench/release.ts PACKED_FILE_OR_FOLDER [--trials 5]');
  process.exit(2);
}

function install(packedFile: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-release-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', packedFile]);
  return folder;
}

const given = resolve(positionals[0] as string);
const release = statSync(given).isDirectory() ? given : install(given);

console.log(`CPU a run of ${SPECIALISTS} specialists, the median of ${trials} trials:`);
for (const { where, today, released } of PAIRS) {
  // Each pair is measured alone, because a process at the end of a longer row has its turns back to back and is
  // faster for it. Two processes of one build also differ, so each trial starts new ones, in the other order.
  const times = [];
  for (let trial = 0; trial < trials; trial++) {
    const names = trial % 2 ? [released, today] : [today, released];
    const cpu = await measureCpu({ names, sizes: [SPECIALISTS], rounds: BATCHES, release });
    times.push({ now: cpu.ms(today, SPECIALISTS), before: cpu.ms(released, SPECIALISTS) });
  }
  const ratios = times.map(({ now, before }) => now / before);
  const [ratio, least, most, now, before] = [
    median(ratios),
    Math.min(...ratios),
    Math.max(...ratios),
    median(times.map((time) => time.now)),
    median(times.map((time) => time.before)),
  ].map((figure) => figure.toFixed(2));
  console.log(`${where}: ${ratio}× the release (from ${least} to ${most}; ${now} ms against ${before} ms)`);
}
