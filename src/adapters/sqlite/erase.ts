import { setTimeout as sleep } from 'node:timers/promises';
import { BUSY_TIMEOUT_MS, type Connection, hasCode } from './connect.js';

/** How long one transaction of a deletion goes on. The pause after it lets other runs and processes write. */
const SLICE_MS = 20;
const PAUSE_MS = 4;
/** A statement deletes more rows at once while it stays this fast. A row may be a run of many megabytes. */
const FAST_MS = 2;
const MAX_ROWS_AT_ONCE = 32;
const MAX_SCRUBBED = 300;
const PAGES_PER_MERGE = 100;
/** A file is rewritten in one step, so a larger one would stall other runs. */
const MAX_REWRITE_BYTES = 16 * 1024 * 1024;

/** The rows of a table that match a condition. */
export interface Rows {
  table: string;
  where: string;
  values: (string | number)[];
}

export interface Deletion {
  /** In the order of their deletion. The first are those that `index` covers. */
  rows: [Rows, ...Rows[]];
  /** A full-text index, from which a trigger deletes. */
  index: 'recall' | 'run_search';
  /** Runs first in the first transaction, and may throw to refuse the whole deletion. */
  begin?(): void;
  /** Runs last in each transaction that leaves work for another. */
  beforePause?(): void;
}

/** Deletes rows in short transactions, and overwrites them in the file and in the full-text index. */
export async function deleteInSlices(db: Connection, { rows, index, begin, beforePause }: Deletion) {
  const command = (name: string, value: number) =>
    db.exec(`INSERT INTO ${index} (${index}, rank) VALUES ('${name}', ${value})`);
  // Scrubbing the index costs about a millisecond a row. For many, it is cheaper to rewrite it without them.
  const { table, where, values } = rows[0];
  const many =
    db.all(`SELECT 1 FROM ${table} WHERE ${where} LIMIT 1 OFFSET ${MAX_SCRUBBED}`, values).length > 0;

  await inSlices(db, (isFirst) => {
    if (isFirst) begin?.();
    if (many) command('secure-delete', 0);
    const until = performance.now() + SLICE_MS;
    const done = rows.every((each) => deleteUntil(db, each, until));
    if (many) command('secure-delete', 1);
    if (!done) beforePause?.();
    return done;
  });
  if (!many) return;

  // This is the way to run `optimize` in steps that the FTS5 manual gives under "The 'merge' Command".
  await inSlices(db, (isFirst) => {
    const before = db.number('SELECT total_changes()');
    command('merge', isFirst ? -PAGES_PER_MERGE : PAGES_PER_MERGE);
    return db.number('SELECT total_changes()') - before < 2;
  });
}

/** Runs `slice` in one transaction after another, until it returns that it is done. */
async function inSlices(db: Connection, slice: (isFirst: boolean) => boolean): Promise<void> {
  for (let isFirst = true; !db.write(() => slice(isFirst)); isFirst = false) await sleep(PAUSE_MS);
}

/** Returns whether no rows are left. */
function deleteUntil(db: Connection, { table, where, values }: Rows, until: number): boolean {
  for (let count = 1; ; ) {
    const startedAt = performance.now();
    const sql = `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE ${where} LIMIT ${count})`;
    if (db.run(sql, values).changes === 0) return true;
    const now = performance.now();
    if (now > until) return false;
    count = now - startedAt < FAST_MS ? Math.min(2 * count, MAX_ROWS_AT_ONCE) : Math.ceil(count / 2);
  }
}

/**
 * Clears the copies of deleted rows. The log holds their pages as they were. Where SQLite once moved a row
 * between pages a stray copy can stay behind, which only rewriting the file clears: that is worth its cost
 * when a whole scope goes.
 */
export async function clearCopies(db: Connection, target: { runId?: string }): Promise<void> {
  await sleep(0);
  const size = db.number('PRAGMA store.page_count') * db.number('PRAGMA store.page_size');
  if (target.runId === undefined && size <= MAX_REWRITE_BYTES) db.exec('VACUUM store');
  emptyLogIfAlone(db);
}

/**
 * A checkpoint waits for every reader, and in SQLite 3.45 it can race with another connection's write. So none
 * is forced while the file is shared. The exclusive lock is granted only if nobody else has the file open.
 */
function emptyLogIfAlone(db: Connection): void {
  db.exec('PRAGMA busy_timeout = 0; PRAGMA store.locking_mode = EXCLUSIVE');
  try {
    db.write(() => {});
    db.exec('PRAGMA store.wal_checkpoint(TRUNCATE)');
  } catch (error) {
    if (!hasCode(error, 'SQLITE_BUSY')) throw error;
  } finally {
    db.exec(`PRAGMA store.locking_mode = NORMAL; PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    // SQLite gives the lock up at the end of the next read.
    db.number('PRAGMA store.user_version');
  }
}
