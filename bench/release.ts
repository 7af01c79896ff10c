// CPU a run of 8 specialists, today's build against a release: npm run build && npx tsx bench/release.ts RELEASE
// RELEASE is a packed file, or a folder in which one is installed. The two take turns, each in its own process.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { measureCpu } from './peers/measure-cpu.ts';

const SPECIALISTS = 8;
const PAIRS = [
  { where: 'In memory', today: 'build', released: 'release' },
  { where: 'On SQLite', today: 'build-sqlite', released: 'release-sqlite' },
] as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '21' } },
});
const rounds = Number(values.rounds);
if (positionals.length !== 1 || !(Number.isInteger(rounds) && rounds >= 1)) {
  console.error('Usage: npx tsx bench/release.ts PACKED_FILE_OR_FOLDER [--rounds 21]');
  process.exit(2);
}

function install(packedFile: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-release-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', packedFile]);
  return folder;
}

const given = resolve(positionals[0] as string);
const cpu = await measureCpu({
  names: PAIRS.flatMap(({ today, released }) => [today, released]),
  sizes: [SPECIALISTS],
  rounds,
  release: statSync(given).isDirectory() ? given : install(given),
});

console.log(`CPU a run of ${SPECIALISTS} specialists, the median of ${rounds} batches:`);
for (const { where, today, released } of PAIRS) {
  const [now, then] = [cpu.ms(today, SPECIALISTS), cpu.ms(released, SPECIALISTS)];
  console.log(
    `${where}: ${(now / then).toFixed(2)}× the release (${now.toFixed(2)} ms against ${then.toFixed(2)} ms)`,
  );
}
