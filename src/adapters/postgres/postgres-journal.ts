import type { RunKey } from '../../recall/knowledge.js';
import { runNotFound } from '../../runtime/store/read-journal.js';
import { threadBusy } from '../../runtime/store/read-thread.js';
import type { Journal, Lease, NewRun, RunFilter } from '../../runtime/store/store.js';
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
import { decodeLists, PARTS_PER_QUERY, type Part, type ReadParts } from '../sql/large-values.js';
import {
  abandonLease,
  describeHolder,
  isHeld,
  LEASE_MS,
  type LeaseRow,
  newLease,
} from '../sql/lease-holder.js';
import { parseStored } from '../sql/parse-stored.js';
import { wordTokens } from '../sql/recall-index.js';
import { type SearchRow, searchClauses, searchRuns } from '../sql/search-runs.js';
import { leaseLost, runExists, runLocked } from '../sql/store-errors.js';
import { keyColumns, keysOf, toKey, whereTarget } from '../sql/to-key.js';
import type { Connection, Query } from './connect.js';

const RUN = 'scope = $1 AND run_id = $2';
const SUMMARIES = 'SELECT run, status, updated_at FROM signalbox_runs';
const OF_RUN = `run = (SELECT id FROM signalbox_runs WHERE ${RUN})`;
const LEASE = 'token, holder, expires_at > clock_timestamp() AS unexpired';

/** Leases go by the server's clock, so the clocks of its clients need not agree. */
const EXPIRY = `clock_timestamp() + interval '${LEASE_MS} milliseconds'`;

const endedAt = (status: string, updatedAt: string) =>
  `CASE WHEN ${status} NOT IN ('running', 'waiting') THEN ${updatedAt} END`;

const CREATE = `
  WITH created AS (
    INSERT INTO signalbox_runs
      (scope, run_id, run, team, thread, status, created_at, updated_at, position, token, holder, expires_at, ended_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, ${EXPIRY}, ${endedAt('$6::text', '$8::float8')})
    ON CONFLICT DO NOTHING RETURNING id
  ), words AS (
    INSERT INTO signalbox_words (run, tokens) SELECT id, $12 FROM created
  )
  INSERT INTO signalbox_batches (run, last_seq, events, entries)
  SELECT id, $13, $14, $15 FROM created RETURNING run AS id`;

/**
 * One statement, so one round trip. The update locks the run, which keeps its batches in order. A repeat that
 * waited for that lock sees the position that the first try wrote.
 */
const APPEND = `
  WITH leased AS (
    UPDATE signalbox_runs
    SET expires_at = ${EXPIRY}, status = coalesce($4, status), updated_at = coalesce($5, updated_at),
      ended_at = ${endedAt('coalesce($4, status)', 'coalesce($5, updated_at)')},
      position = CASE WHEN $10 THEN coalesce($6, position) ELSE position END
    WHERE ${RUN} AND token = $3 AND (position >= $6) IS NOT TRUE RETURNING id
  ), added AS (
    INSERT INTO signalbox_batches (run, last_seq, events, entries) SELECT id, $7, $8, $9 FROM leased WHERE $10
  )
  SELECT id FROM leased`;

const OTHER_RUNNING_TURN = `
  SELECT 1 FROM signalbox_runs
  WHERE scope = $1 AND team = $2 AND thread = $3 AND id != $4 AND status = 'running' LIMIT 1`;

const RENEW = `UPDATE signalbox_runs SET expires_at = ${EXPIRY} WHERE ${RUN} AND token = $3 RETURNING id`;

/**
 * `OFFSET 0` keeps the planner from choosing a join that reads a whole table. The innermost query walks back to
 * the cursor, so a poll does not read the earlier batches of a long run.
 */
const POLL = `
  SELECT wanted.number::int - 1 AS cursor, status, events
  FROM unnest($1::text[], $2::text[], $3::float8[]) WITH ORDINALITY AS wanted (scope, run_id, after_seq, number)
  CROSS JOIN LATERAL (
    SELECT id, status FROM signalbox_runs WHERE scope = wanted.scope AND run_id = wanted.run_id OFFSET 0
  ) AS r
  LEFT JOIN LATERAL (
    SELECT id, events FROM signalbox_batches WHERE run = r.id AND last_seq > wanted.after_seq AND id > coalesce(
      (SELECT id FROM signalbox_batches WHERE run = r.id AND last_seq <= wanted.after_seq ORDER BY id DESC LIMIT 1), 0
    ) OFFSET 0
  ) AS b ON true
  ORDER BY wanted.number, b.id`;

export function postgresJournal(db: Connection): Journal {
  const partsOf =
    (run: RunKey): ReadParts =>
    (keys) =>
      db.query(`SELECT key, part FROM signalbox_parts WHERE ${OF_RUN} AND key = ANY ($3)`, [
        ...keysOf(run),
        keys,
      ]);

  /** Runs a statement that adds a batch, and stores the batch's parts with it. Returns whether it was added. */
  const addBatch = async (sql: string, values: unknown[], parts: Map<string, Part>, created?: NewRun) => {
    if (parts.size === 0 && created?.thread === undefined) return (await db.query(sql, values)).length > 0;
    return db.transaction(async (query) => {
      const turn =
        created?.thread === undefined ? undefined : [created.scope, created.team, created.thread].map(toKey);
      if (turn) await query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [JSON.stringify(turn)]);
      const [run] = await query<{ id: string }>(sql, values);
      if (run && turn && (await query(OTHER_RUNNING_TURN, [...turn, run.id])).length > 0)
        throw threadBusy(created as NewRun);
      if (run) await addParts(query, run.id, parts);
      return run !== undefined;
    });
  };

  const renew = async (lease: Lease) => (await db.query(RENEW, [...keysOf(lease), lease.token])).length > 0;

  return {
    idempotent: true,

    async create(run, first, token) {
      const lease = newLease(run, token);
      const { row, parts } = encodeBatch(first);
      const values = [
        ...keysOf(run),
        ...encodeRun(run),
        first.status ?? 'running',
        run.createdAt,
        first.events.at(-1)?.at ?? run.createdAt,
        isEmpty(first) ? null : (first.position ?? null),
        lease.token,
        describeHolder(),
        wordTokens(run.ticket ?? run.title),
        ...row,
      ];
      if (!(await addBatch(CREATE, values, parts, run)) && !(await renew(lease))) throw runExists(run);
      return lease;
    },

    acquire: (run) =>
      db.transaction(async (query) => {
        const [current] = await lockRuns(query, run);
        if (!current) throw runNotFound(run);
        if (isHeld(current)) throw runLocked(run);
        const lease = newLease(run);
        const sql = `UPDATE signalbox_runs SET token = $2, holder = $3, position = NULL, expires_at = ${EXPIRY} WHERE id = $1`;
        await query(sql, [current.id, lease.token, describeHolder()]);
        return lease;
      }),

    async append(lease, batch) {
      const { row, parts } = encodeBatch(batch);
      const state = [batch.status ?? null, batch.events.at(-1)?.at ?? null, batch.position ?? null];
      const values = [...keysOf(lease), lease.token, ...state, ...row, !isEmpty(batch)];
      if (await addBatch(APPEND, values, parts)) return;
      // If nothing was added and the lease is still held, the batch is a repeat.
      if (batch.refuseRepeat || !(await renew(lease))) throw leaseLost(lease);
    },

    async release(lease) {
      const sql = `UPDATE signalbox_runs SET token = NULL, holder = NULL, expires_at = NULL WHERE ${RUN} AND token = $3`;
      try {
        await db.query(sql, [...keysOf(lease), lease.token]);
      } catch (error) {
        abandonLease(lease);
        throw error;
      }
    },

    async find(run) {
      return (await db.query<RunRow>(`${SUMMARIES} WHERE ${RUN}`, keysOf(run))).map(toSummary)[0];
    },

    async list({ scope, limit } = {}) {
      const rows = await db.query<RunRow>(
        `${SUMMARIES} WHERE $1::text IS NULL OR scope = $1 ORDER BY created_at DESC, id DESC LIMIT $2`,
        [scope === undefined ? null : toKey(scope), toLimit(limit)],
      );
      return rows.map(toSummary);
    },

    search: (filter) => searchRuns(filter, (page) => selectRuns(db, page)),

    async poll(cursors) {
      const values = [...keyColumns(cursors), cursors.map(({ afterSeq }) => afterSeq)];
      return toUpdates(cursors, await db.query<PollRow>(POLL, values), partsOf);
    },

    async readEntries(run) {
      const sql = `SELECT entries FROM signalbox_batches WHERE ${OF_RUN} ORDER BY id`;
      const columns = (await db.query<{ entries: string }>(sql, keysOf(run))).map((row) => row.entries);
      return decodeLists(columns, partsOf(run));
    },

    async readEvents(run, afterSeq = -1) {
      const sql = `SELECT events FROM signalbox_batches WHERE ${OF_RUN} AND last_seq > $3::float8 ORDER BY id`;
      return eventsAfter(afterSeq, await db.query(sql, [...keysOf(run), afterSeq]), partsOf(run));
    },

    delete: (target) =>
      db.transaction(async (query) => {
        const runs = await lockRuns(query, target);
        const leased = runs.find(isHeld);
        if (leased) throw runLocked(parseStored(leased.run));
        const { where, keys } = whereTarget(target);
        await query('DELETE FROM signalbox_runs WHERE id = ANY ($1)', [runs.map(({ id }) => id)]);
        await query(`DELETE FROM signalbox_payloads WHERE ${where}`, keys);
      }),
  };
}

function lockRuns(query: Query, target: { scope: string; runId?: string }) {
  const { where, keys } = whereTarget(target);
  return query<LeaseRow & { id: string; run: string }>(
    `SELECT id, run, ${LEASE} FROM signalbox_runs WHERE ${where} ORDER BY id FOR UPDATE`,
    keys,
  );
}

/** Sends only the parts that the run does not have yet. */
async function addParts(query: Query, id: string, parts: Map<string, Part>): Promise<void> {
  const sql = 'SELECT key FROM signalbox_parts WHERE run = $1 AND key = ANY ($2)';
  const stored = new Set((await query<{ key: string }>(sql, [id, [...parts.keys()]])).map(({ key }) => key));
  const missing = [...parts].filter(([key]) => !stored.has(key));
  while (missing.length > 0) {
    const values: unknown[] = [id];
    const rows = missing
      .splice(0, PARTS_PER_QUERY)
      .map(([key, part]) => `($1, $${values.push(key)}, $${values.push(JSON.stringify(part))})`);
    await query(`INSERT INTO signalbox_parts (run, key, part) VALUES ${rows}`, values);
  }
}

function selectRuns(db: Connection, filter: RunFilter): Promise<SearchRow[]> {
  const values: unknown[] = [];
  const clauses = searchClauses(filter, {
    table: 'signalbox_runs',
    keys: ['scope COLLATE "C"', 'run_id COLLATE "C"'],
    bind: (value) => `$${values.push(value)}::${typeof value === 'number' ? 'float8' : 'text'}`,
    hasTokens: (tokens) => `id IN (SELECT run FROM signalbox_words WHERE tokens @> $${values.push(tokens)})`,
  });
  return db.query(`SELECT run, status, updated_at, ${LEASE} FROM signalbox_runs ${clauses}`, values);
}
