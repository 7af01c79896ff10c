import { randomUUID } from 'node:crypto';
import type { RunKey } from '../../recall/knowledge.js';
import { describeHolder, isHeld, LEASE_MS, type LeaseRow } from '../sql/lease-holder.js';
import { parseStored } from '../sql/parse-stored.js';
import { runLocked } from '../sql/store-errors.js';
import { keysOf, whereTarget } from '../sql/to-key.js';
import { asBytes, type Connection } from './connect.js';
import { clearCopies, deleteInSlices } from './erase.js';

const LEASE = `${asBytes('token', 'holder')}, expires_at > $now AS unexpired`;
const HAS_NO_RUN =
  'NOT EXISTS (SELECT 1 FROM runs WHERE scope = payloads.scope AND run_id = payloads.run_id)';

/**
 * Deletes a run or a scope. A deletion that takes several transactions holds a lease of its own on the runs that
 * the scope had, so that none is resumed halfway. A run that starts meanwhile is spared.
 */
export async function deleteJournals(
  db: Connection,
  target: { scope: string; runId?: string },
): Promise<void> {
  const { where, keys } = whereTarget(target);
  const lastRun = db.number('SELECT coalesce(max(id), 0) FROM runs');
  let token: string | undefined;
  try {
    await deleteInSlices(db, {
      index: 'run_search',
      rows: [
        { table: 'runs', where: `${where} AND +id <= $last AND token ISNULL`, values: [...keys, lastRun] },
        { table: 'payloads', where: `${where} AND ${HAS_NO_RUN}`, values: keys },
      ],
      begin() {
        // SQLite binds `$` names in order of first appearance, so the time comes before the keys.
        const sql = `SELECT id, ${asBytes('run')}, ${LEASE} FROM runs WHERE ${where} AND token NOTNULL`;
        for (const row of db.all<LeaseRow & { id: number; run: string }>(sql, [Date.now(), ...keys])) {
          if (isHeld(row)) throw runLocked(parseStored(row.run));
          db.run('UPDATE runs SET token = NULL WHERE id = ?', [row.id]);
        }
      },
      beforePause() {
        if (target.runId !== undefined) return;
        token ??= randomUUID();
        const sql =
          'REPLACE INTO deletions (token, scope, last_run, holder, expires_at) VALUES (?, ?, ?, ?, ?)';
        db.run(sql, [token, ...keys, lastRun, describeHolder(), Date.now() + LEASE_MS]);
      },
    });
  } finally {
    const values = [token ?? '', Date.now()];
    if (token) db.write(() => db.run('DELETE FROM deletions WHERE token = ? OR expires_at < ?', values));
  }
  await clearCopies(db, target);
}

export function isBeingDeleted(db: Connection, run: RunKey): boolean {
  const sql = `SELECT ${LEASE} FROM deletions
    WHERE scope = $1 AND last_run >= (SELECT id FROM runs WHERE scope = $1 AND run_id = $2)`;
  return db.all<LeaseRow>(sql, [Date.now(), ...keysOf(run)]).some(isHeld);
}
