// Compares turn 200 of a thread with turn 20, in CPU and in stored bytes, on SQLite: npx tsx bench/threads.ts
// It exits with 1 if either costs more than twice as much.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTeam, specialist } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { median } from './peers/median.ts';

const [EARLY, LATE] = [20, 200];
const THREADS = 15;
const MAX_RATIO = 2;

const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const store = sqliteStore(join(folder, 'runs.db'));
const team = createTeam({
  name: 'support',
  store,
  specialists: { orders: specialist({ description: 'Finds orders', execute: () => ({ state: 'shipped' }) }) },
  coordinator: {
    digest: () => ({
      delegate: [
        {
          problemStatement: 'Look up the carrier and the last scan of the parcel',
          acceptanceCriteria: ['The scan has its time and depot'],
          recalledContext: '',
          decisions: [],
          handoff: { to: 'orders', deliverable: 'The state of the shipment' },
        },
      ],
    }),
    synthesize: () => 'It left the depot this morning, and should reach you tomorrow. '.repeat(5),
  },
});

/** Each thread has a scope of its own, so recall reads that thread's earlier turns too. */
async function takeTurn(thread: string, turn: number) {
  const before = process.cpuUsage();
  const { runId, status } = await team.run(`Where is my order ${1000 + turn}?`, { scope: thread, thread });
  const { user, system } = process.cpuUsage(before);
  if (status !== 'completed') throw new Error(`Turn ${turn} of ${thread} ended ${status}.`);
  const run = { runId, scope: thread };
  const stored = [await store.journal.readEntries(run), await store.journal.readEvents(run)];
  return { ms: (user + system) / 1000, bytes: Buffer.byteLength(JSON.stringify(stored)) };
}

for (let thread = 0; thread < THREADS; thread++)
  for (const length of [EARLY, LATE])
    for (let turn = 1; turn < length; turn++) await takeTurn(`${length}-${thread}`, turn);

// The two kinds of turn alternate, in a process that is warm and on a store of the same size.
const turns = [];
for (let thread = 0; thread < THREADS; thread++)
  turns.push({
    early: await takeTurn(`${EARLY}-${thread}`, EARLY),
    late: await takeTurn(`${LATE}-${thread}`, LATE),
  });

for (const unit of ['ms', 'bytes'] as const) {
  const early = median(turns.map((pair) => pair.early[unit]));
  const late = median(turns.map((pair) => pair.late[unit]));
  console.log(
    `Turn ${EARLY}: ${early} ${unit}. Turn ${LATE}: ${late} ${unit}. Ratio ${(late / early).toFixed(2)}`,
  );
  if (late > MAX_RATIO * early) process.exitCode = 1;
}
store.close();
rmSync(folder, { recursive: true });
