import type { VectorFilter } from '../../recall/knowledge.js';
import { type TicketRow, toEntries } from '../sql/entry-rows.js';
import { parseStored } from '../sql/parse-stored.js';
import {
  filterKeys,
  scanVectors,
  toBlob,
  VECTORS_PER_PAGE,
  type VectorMembers,
  type VectorTable,
} from '../sql/scan-vectors.js';
import { toKey } from '../sql/to-key.js';
import type { Connection } from './connect.js';

// Queries by filter take the scope, the model, the team or NULL, and the runs or NULL.
const ENTRY_OF_TICKET = 'e.scope = t.scope AND e.run_id = t.run_id AND e.ticket = t.id';

/** EXCEPT reads both sides once, also when the statistics of a table that grew quickly are stale. */
const UNEMBEDDED = `
  WITH wanted AS (SELECT id FROM signalbox_tickets WHERE scope = $1 AND ($4::text[] IS NULL OR run_id = ANY ($4)))
  SELECT run_id AS id, ticket FROM signalbox_tickets AS t
  WHERE t.id = ANY (ARRAY(
    SELECT id FROM wanted
    EXCEPT SELECT ticket FROM signalbox_vectors
    WHERE scope = $1 AND model = $2 AND ($4 IS NULL OR ticket = ANY (ARRAY(TABLE wanted)))
  )) AND (
    SELECT bool_or($3::text IS NULL OR e.team = $3) FROM signalbox_entries AS e WHERE ${ENTRY_OF_TICKET}
  )
  ORDER BY t.id DESC LIMIT $5`;

/** A ticket that is being deleted is skipped. Its foreign key would otherwise fail the whole statement. */
const SAVE = `
  WITH t AS (
    SELECT t.id, t.scope, t.run_id, given.vector
    FROM unnest($3::text[], $4::text[], $5::bytea[]) AS given (run_id, key, vector)
    JOIN signalbox_tickets AS t ON t.scope = $1 AND t.run_id = given.run_id AND t.key = given.key
    FOR KEY SHARE OF t SKIP LOCKED
  )
  INSERT INTO signalbox_vectors (ticket, team, scope, model, vector)
  SELECT DISTINCT ON (t.id, e.team) t.id, e.team, $1, $2, t.vector
  FROM t JOIN signalbox_entries AS e ON ${ENTRY_OF_TICKET} ORDER BY t.id, e.team
  ON CONFLICT (ticket, team) DO UPDATE SET model = excluded.model, vector = excluded.vector`;

const PAGE = `
  SELECT ticket::float8, team, vector FROM signalbox_vectors AS v
  WHERE scope = $1 AND model = $2 AND ($3::text IS NULL OR team = $3) AND (v.ticket, team) < ($5, $6)
    AND ($4::text[] IS NULL OR v.ticket = ANY (ARRAY(
      SELECT id FROM signalbox_tickets WHERE scope = $1 AND run_id = ANY ($4)
    )))
  ORDER BY v.ticket DESC, team DESC LIMIT ${VECTORS_PER_PAGE}`;

const ENTRIES = `
  SELECT t.ticket, '[' || string_agg(e.entry, ',' ORDER BY e.id) || ']' AS entries
  FROM signalbox_tickets AS t JOIN signalbox_entries AS e ON ${ENTRY_OF_TICKET}
  WHERE t.id = $1 AND e.team = $2 GROUP BY t.id`;

function toValues(filter: VectorFilter) {
  const { scope, model, team, runIds } = filterKeys(filter);
  return [scope, model, team, runIds];
}

export function postgresVectors(db: Connection): VectorMembers {
  const tableOf = (filter: VectorFilter): VectorTable => ({
    async readPage({ ticket, team }) {
      const values = [...toValues(filter), ticket, team];
      const rows = await db.query<{ ticket: number; team: string; vector: Buffer }>(PAGE, values);
      return rows.map((row) => ({
        ...row,
        vector: new Int8Array(row.vector.buffer, row.vector.byteOffset, row.vector.length),
      }));
    },
    readEntries: async ({ ticket, team }) => toEntries(await db.query<TicketRow>(ENTRIES, [ticket, team])),
  });

  return {
    async listUnembedded(filter) {
      if (filter.scope === '') return [];
      const rows = await db.query<{ id: string; ticket: string }>(UNEMBEDDED, [
        ...toValues(filter),
        filter.limit,
      ]);
      return rows.map(({ id, ticket }) => ({ id, ticket: parseStored(ticket) }));
    },

    async saveVectors({ scope, model }, tickets) {
      await db.query(SAVE, [
        toKey(scope),
        toKey(model),
        tickets.map(({ id }) => id),
        tickets.map(({ ticket }) => toKey(ticket)),
        tickets.map(({ vector }) => toBlob(vector)),
      ]);
    },

    recallNearest: (filter, vector) => scanVectors(tableOf(filter), vector, filter.limit),
  };
}
