import type { RunKey } from '../../recall/knowledge.js';
import { runNotFound } from '../../runtime/store/read-journal.js';
import { threadBusy } from '../../runtime/store/read-thread.js';
import type { Batch, Journal, Lease } from '../../runtime/store/store.js';
import {
  encodeBatch,
  encodeRun,
  eventsAfter,
  isEmpty,
  type PollRow,
  type RunRow,
  toLimit,
  toSummary,
  toUpdates,
} from '../sql/journal-rows.js';
import { decodeLists, type ReadParts } from '../sql/large-values.js';
import {
  abandonLease,
  describeHolder,
  isHeld,
  LEASE_MS,
  type LeaseRow,
  newLease,
} from '../sql/lease-holder.js';
import { wordTokens } from '../sql/recall-index.js';
import { searchRuns } from '../sql/search-runs.js';
import { leaseLost, runExists, runLocked } from '../sql/store-errors.js';
import { keysOf, toKey } from '../sql/to-key.js';
import { asBytes, type Connection } from './connect.js';
import { deleteJournals, isBeingDeleted } from './delete-journals.js';
import { indexTicket, selectRuns, UPDATED_AT } from './sqlite-search.js';

const RUN = 'scope = ?1 AND run_id = ?2';
const LEASED = `${RUN} AND token = ?3`;
const SUMMARIES = `SELECT ${asBytes('run', 'status')}, ${UPDATED_AT} AS updated_at FROM runs`;
const NEWEST_FIRST = 'ORDER BY created_at DESC, id DESC';
const OF_RUN = `run = (SELECT id FROM runs WHERE ${RUN})`;
const FIND_LEASE = `SELECT ${asBytes('token', 'holder')}, expires_at > ?3 AS unexpired FROM runs WHERE ${RUN}`;
const RENEW = `UPDATE runs SET expires_at = ?4 WHERE ${LEASED}`;

const CREATE = `
  INSERT INTO runs (scope, run_id, run, team, thread, created_at, token, holder, expires_at, status)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'running') ON CONFLICT DO NOTHING`;

const ACQUIRE = `
  UPDATE runs SET token = ?3, holder = ?4, expires_at = ?5,
    leased_after = (SELECT coalesce(max(id), 0) FROM batches WHERE batches.run = runs.id)
  WHERE ${RUN}`;

/** The last position that a run's current lease wrote. */
const POSITION = `(
  SELECT position FROM batches WHERE batches.run = runs.id AND id > leased_after AND position NOTNULL ORDER BY id DESC
)`;

const FIND_LEASED = `SELECT id, ended_at, ${POSITION} AS position FROM runs WHERE ${LEASED}`;

interface LeasedRow {
  id: number;
  ended_at: number | null;
  position: number | null;
}

const INSERT_BATCH = 'INSERT INTO batches (run, position, last_at, last_seq, events, entries)';

/** The usual append as one statement. It adds nothing if the lease is lost or not fresh, or the batch is a repeat. */
const ADD_IF_FRESH = `
  ${INSERT_BATCH} SELECT id, ?5, ?6, ?7, ?8, ?9 FROM runs
  WHERE ${LEASED} AND expires_at >= ?4 AND ended_at ISNULL AND (${POSITION} >= ?5) IS NOT TRUE`;

const SET_STATUS = `
  UPDATE runs SET status = coalesce(?2, status),
    ended_at = CASE WHEN coalesce(?2, status) NOT IN ('running', 'waiting') THEN ${UPDATED_AT} END
  WHERE id = ?1`;

/** The inner query walks back to the cursor, so a poll does not read the earlier batches of a long run. */
const POLL = `
  SELECT wanted.key AS cursor, ${asBytes('status', 'events')}
  FROM json_each(?) AS wanted
  CROSS JOIN runs ON scope = wanted.value ->> 0 AND run_id = wanted.value ->> 1
  LEFT JOIN batches ON batches.run = runs.id AND last_seq > wanted.value ->> 2 AND batches.id > coalesce(
    (SELECT id FROM batches AS seen WHERE seen.run = runs.id AND last_seq <= wanted.value ->> 2 ORDER BY id DESC), 0
  )
  ORDER BY wanted.key, batches.id`;

const READ_PARTS = `
  SELECT ${asBytes('key', 'part')} FROM parts
  WHERE ${OF_RUN} AND parts.key IN (SELECT value FROM json_each(?3))`;

/** A lease this young needs no renewing, so most appends leave the run's own row alone. */
const FRESH_MS = 1000;

/** The `position` and `last_at` columns. */
const placeOf = ({ position, events }: Batch) => [position ?? null, events.at(-1)?.at ?? null];

const OTHER_RUNNING_TURN = `
  SELECT 1 FROM runs AS this JOIN runs AS other INDEXED BY runs_by_thread USING (thread, scope, team)
  WHERE this.id = ?1 AND other.id != ?1 AND other.thread NOTNULL AND other.status = 'running' LIMIT 1`;

/** `held` is kept as the leases that this journal gave out and has not had back, by token. */
export function sqliteJournal(db: Connection, held: Map<string, Lease>): Journal {
  const partsOf =
    (run: RunKey): ReadParts =>
    async (keys) =>
      db.all(READ_PARTS, [...keysOf(run), JSON.stringify(keys)]);

  const renew = (lease: Lease) =>
    db.run(RENEW, [...keysOf(lease), lease.token, Date.now() + LEASE_MS]).changes > 0;

  const addBatch = (id: number, batch: Batch, { row, parts }: ReturnType<typeof encodeBatch>) => {
    if (isEmpty(batch)) return;
    db.run(`${INSERT_BATCH} VALUES (?, ?, ?, ?, ?, ?)`, [id, ...placeOf(batch), ...row]);
    for (const [key, part] of parts) {
      if (db.all('SELECT 1 FROM parts WHERE run = ? AND key = ?', [id, key]).length > 0) continue;
      db.run('INSERT INTO parts (run, key, part) VALUES (?, ?, ?)', [id, key, JSON.stringify(part)]);
    }
  };

  return {
    idempotent: true,

    async create(run, first, token) {
      const lease = newLease(run, token);
      const [encoded, tokens] = [encodeBatch(first), wordTokens(run.ticket ?? run.title)];
      db.write(() => {
        const holder = [lease.token, describeHolder(), Date.now() + LEASE_MS];
        const created = db.run(CREATE, [...keysOf(run), ...encodeRun(run), run.createdAt, ...holder]);
        if (created.changes === 0) {
          if (renew(lease)) return;
          throw runExists(run);
        }
        const id = Number(created.lastInsertRowid);
        if (run.thread !== undefined && db.all(OTHER_RUNNING_TURN, [id]).length > 0) throw threadBusy(run);
        indexTicket(db, id, tokens);
        addBatch(id, first, encoded);
        if (first.status && first.status !== 'running') db.run(SET_STATUS, [id, first.status]);
      });
      held.set(lease.token, lease);
      return lease;
    },

    async acquire(run) {
      const lease = newLease(run);
      db.write(() => {
        const [current] = db.all<LeaseRow>(FIND_LEASE, [...keysOf(run), Date.now()]);
        if (!current) throw runNotFound(run);
        if (isHeld(current) || isBeingDeleted(db, run)) throw runLocked(run);
        db.run(ACQUIRE, [...keysOf(run), lease.token, describeHolder(), Date.now() + LEASE_MS]);
      });
      held.set(lease.token, lease);
      return lease;
    },

    async append(lease, batch) {
      const encoded = encodeBatch(batch);
      db.write(() => {
        if (!batch.status && !isEmpty(batch) && encoded.parts.size === 0) {
          const fresh = [...keysOf(lease), lease.token, Date.now() + LEASE_MS - FRESH_MS];
          if (db.run(ADD_IF_FRESH, [...fresh, ...placeOf(batch), ...encoded.row]).changes > 0) return;
        }
        const [run] = db.all<LeasedRow>(FIND_LEASED, [...keysOf(lease), lease.token]);
        const isRepeat = (batch.position ?? Infinity) <= (run?.position ?? -1);
        if (!run || (isRepeat && batch.refuseRepeat)) throw leaseLost(lease);
        renew(lease);
        if (isRepeat) return;
        addBatch(run.id, batch, encoded);
        if (batch.status || run.ended_at !== null) db.run(SET_STATUS, [run.id, batch.status ?? null]);
      });
    },

    async release(lease) {
      held.delete(lease.token);
      if (db.isOpen()) releaseLease(db, lease);
    },

    async find(run) {
      return db.all<RunRow>(`${SUMMARIES} WHERE ${RUN}`, keysOf(run)).map(toSummary)[0];
    },

    async list({ scope, limit } = {}) {
      const most = toLimit(limit) ?? -1;
      const rows =
        scope === undefined
          ? db.all<RunRow>(`${SUMMARIES} ${NEWEST_FIRST} LIMIT ?`, [most])
          : db.all<RunRow>(`${SUMMARIES} WHERE scope = ? ${NEWEST_FIRST} LIMIT ?`, [toKey(scope), most]);
      return rows.map(toSummary);
    },

    search: (filter) => searchRuns(filter, async (page) => selectRuns(db, page)),

    async poll(cursors) {
      const wanted = cursors.map((cursor) => [...keysOf(cursor), cursor.afterSeq]);
      return toUpdates(cursors, db.all<PollRow>(POLL, [JSON.stringify(wanted)]), partsOf);
    },

    async readEntries(run) {
      const sql = `SELECT ${asBytes('entries')} FROM batches WHERE ${OF_RUN} ORDER BY id`;
      const columns = db.all<{ entries: string }>(sql, keysOf(run)).map((row) => row.entries);
      return decodeLists(columns, partsOf(run));
    },

    async readEvents(run, afterSeq = -1) {
      const sql = `SELECT ${asBytes('events')} FROM batches WHERE ${OF_RUN} AND last_seq > ?3 ORDER BY id`;
      return eventsAfter(afterSeq, db.all(sql, [...keysOf(run), afterSeq]), partsOf(run));
    },

    delete: (target) => deleteJournals(db, target),
  };
}

export function releaseLease(db: Connection, lease: Lease): void {
  const sql = `UPDATE runs SET token = NULL, holder = NULL, expires_at = NULL WHERE ${LEASED}`;
  try {
    db.write(() => db.run(sql, [...keysOf(lease), lease.token]));
  } catch (error) {
    abandonLease(lease);
    throw error;
  }
}
