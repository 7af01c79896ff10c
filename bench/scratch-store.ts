import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { postgresStore } from 'xstate-signalbox/postgres';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import type { Store } from '../src/runtime/store/store.js';

/** The oldest runs of a filled store. A third of them wait, a third have stalled, and all later runs have ended. */
export const OLD_RUNS = 60;
const STATUSES = ['waiting', 'running', 'completed'] as const;

/** An empty store: a schema in the Postgres database at `url`, or else a SQLite file. */
export async function createScratchStore(url: string | undefined) {
  if (!url) {
    const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
    const location = join(folder, 'runs.db');
    const store = sqliteStore(location);
    const remove = async () => {
      store.close();
      rmSync(folder, { recursive: true });
    };
    return { store, location, remove };
  }
  const schema = `bench_${randomUUID().slice(0, 8)}`;
  const location = new URL(url);
  location.searchParams.set('options', `-c search_path=${schema}`);
  const pool = new pg.Pool({ connectionString: location.href });
  await pool.query(`CREATE SCHEMA ${schema}`);
  const remove = () => pool.query(`DROP SCHEMA ${schema} CASCADE`).then(() => pool.end());
  return { store: postgresStore(pool), location: location.href, remove };
}

/** Adds `size` runs of the team `review`. */
export async function fillStore(store: Store, size: number) {
  for (let first = 0; first < size; first += 10)
    await Promise.all(Array.from({ length: 10 }, (_, n) => addRun(store, first + n)));
}

async function addRun({ journal, commands }: Store, n: number) {
  const isOld = n < OLD_RUNS;
  const name = isOld ? 'old' : `customer${n % 50}`;
  const status = isOld ? STATUSES[n % STATUSES.length] : 'completed';
  // A running turn would keep all later runs out of a thread that it shared with them.
  const thread = status === 'running' ? `stalled${n}` : name;
  const run = { scope: name, runId: randomUUID(), thread, team: 'review', title: `Ticket of ${name}` };
  await journal.release(await journal.create({ ...run, createdAt: n }, { entries: [], events: [], status }));
  if (status === 'waiting') await commands?.add({ ...run, id: 'cancel', command: null });
}
