// Measures search among 1,000 and 100,000 runs: npx tsx bench/search.ts [URL of a scratch Postgres database]
// Each query has the same few answers in both stores, and they are the oldest runs, which is the worst case.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { postgresStore } from 'xstate-signalbox/postgres';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import type { RunFilter, Store } from '../src/runtime/store/store.js';

const SIZES = [1_000, 100_000];
const MAX_RATIO = 2;
const OLD_RUNS = 60;
const STATUSES = ['waiting', 'running', 'completed'] as const;

const search = (filter: Partial<RunFilter>) => (store: Store) =>
  store.journal.search?.({ limit: 20, ...filter });

const queries: Record<string, (store: Store) => Promise<unknown[]> | undefined> = {
  newest: search({}),
  waiting: search({ status: 'waiting' }),
  'stalled, by team': search({ stalled: true, team: 'review' }),
  'by scope': search({ scope: 'old' }),
  'by thread': search({ thread: 'old' }),
  'ended before': search({ endedBefore: OLD_RUNS }),
  'by a rare word': search({ text: 'old' }),
  'commands, by team': (store) => store.commands?.list({ teams: ['review'] }),
};

async function addRun({ journal, commands }: Store, n: number) {
  const isOld = n < OLD_RUNS;
  const name = isOld ? 'old' : `customer${n % 50}`;
  const run = { scope: name, runId: randomUUID(), thread: name, team: 'review', title: `Ticket of ${name}` };
  const status = isOld ? STATUSES[n % STATUSES.length] : 'completed';
  await journal.release(await journal.create({ ...run, createdAt: n }, { entries: [], events: [], status }));
  if (status === 'waiting') await commands?.add({ ...run, id: 'cancel', command: null });
}

async function open(url: string | undefined) {
  if (!url) {
    const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
    const store = sqliteStore(join(folder, 'runs.db'));
    const remove = async () => {
      store.close();
      rmSync(folder, { recursive: true });
    };
    return { store, remove };
  }
  const schema = `bench_${randomUUID().slice(0, 8)}`;
  const pool = new pg.Pool({ connectionString: url, options: `-c search_path=${schema}` });
  await pool.query(`CREATE SCHEMA ${schema}`);
  const remove = () => pool.query(`DROP SCHEMA ${schema} CASCADE`).then(() => pool.end());
  return { store: postgresStore(pool), remove };
}

const median = (times: number[] = []) => times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

const stores = await Promise.all(SIZES.map(async (size) => ({ size, ...(await open(process.argv[2])) })));
try {
  for (const { store, size } of stores) {
    for (let first = 0; first < size; first += 10)
      await Promise.all(Array.from({ length: 10 }, (_, n) => addRun(store, first + n)));
  }
  for (const [name, query] of Object.entries(queries)) {
    const times = stores.map((): number[] => []);
    for (let round = 0; round < 101; round++) {
      for (const [index, { store }] of stores.entries()) {
        const start = performance.now();
        const found = await query(store);
        times[index]?.push(performance.now() - start);
        if (found?.length !== 20) throw new Error(`"${name}" found ${found?.length}, and not 20.`);
      }
    }
    const [small, large] = [median(times[0]), median(times[1])];
    console.log(
      `${name.padEnd(18)} ${small.toFixed(2)} ms  ${large.toFixed(2)} ms  ${(large / small).toFixed(2)}x`,
    );
    if (large > MAX_RATIO * small) process.exitCode = 1;
  }
} finally {
  for (const { remove } of stores) await remove();
}
