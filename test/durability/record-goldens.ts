// Records the golden journals. `--tsconfig` makes `xstate-signalbox` mean the sources in a checkout of a release:
//   git worktree add ../release 7275be2 && npm ci --prefix ../release
//   npx tsx --tsconfig ../release/tsconfig.json test/durability/record-goldens.ts FILE
// The goldens of a released format are never recorded again, so FILE must be new.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { coordinationPaths, manualClock } from 'xstate-signalbox/testing';
import { teamOf } from '../teams.js';
import { goldenRuns } from './golden-runs.js';

const RUN_ID = 'golden';
const file = process.argv[2];
if (!file) throw new Error('Name a new file, such as test/durability/fixtures/format-1/goldens.jsonl.gz.');

// A path keeps its store to itself, so the batches are read where the release commits them.
const { LocalSite } = await import(
  new URL('runtime/local-site.ts', import.meta.resolve('xstate-signalbox')).href
);
const { commit } = LocalSite.prototype;
let batches = [];
LocalSite.prototype.commit = async function (batch) {
  const copy = JSON.parse(JSON.stringify(batch));
  await commit.call(this, batch);
  if (copy.entries[0]?.type === 'start') batches = [];
  batches.push(copy);
};

/** The last run that was started. `commits` says how many entries and events each batch had, and its status. */
const toGolden = (name: string) => ({
  name,
  entries: batches.flatMap(({ entries }) => entries),
  events: batches.flatMap(({ events }) => events),
  commits: batches.map(({ entries, events, status }) => ({
    entries: entries.length,
    events: events.length,
    status,
  })),
});

const goldens = [];
for (const path of coordinationPaths(teamOf({ a: () => 1, b: () => 2 }))) {
  await path.run();
  goldens.push(toGolden(`path: ${path.description}`));
}
for (const [name, run] of Object.entries(goldenRuns)) {
  const clock = manualClock(Date.UTC(2026, 0, 1));
  let ended = false;
  const running = run({ runId: RUN_ID, clock, context: { clock } }).finally(() => {
    ended = true;
  });
  while (!ended) await clock.advance(5);
  await running;
  goldens.push(toGolden(`run: ${name}`));
  assert.equal(goldens.at(-1).events.at(-1).type, 'run.finished', name);
}

const lines = goldens.map((golden) => `${JSON.stringify(golden)}\n`);
writeFileSync(file, gzipSync(lines.join(''), { level: 9 }), { flag: 'wx' });
