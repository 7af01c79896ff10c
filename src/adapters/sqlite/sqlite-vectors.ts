import type { VectorFilter } from '../../recall/knowledge.js';
import { nextTask } from '../../runtime/event-loop.js';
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
import { asBytes, type Connection } from './connect.js';

// Queries by filter take the scope, the model, the team or NULL, and the runs as JSON or NULL.
const TICKETS_OF_SCOPE = 'SELECT id FROM tickets WHERE scope = ?1';
const TICKETS_OF_RUNS = `${TICKETS_OF_SCOPE} AND run_id IN (SELECT value FROM json_each(?4))`;
const ENTRY_OF_TICKET = 'e.scope = t.scope AND e.run_id = t.run_id AND e.ticket = t.id';

const unembedded = (tickets: string) => `
  SELECT CAST(run_id AS BLOB) AS id, ${asBytes('ticket')} FROM tickets AS t
  WHERE t.id IN (
    ${tickets} AND NOT EXISTS (SELECT 1 FROM vectors WHERE scope = ?1 AND model = ?2 AND ticket = tickets.id)
  ) AND EXISTS (SELECT 1 FROM entries AS e WHERE ${ENTRY_OF_TICKET} AND (?3 ISNULL OR e.team = ?3))
  ORDER BY t.id DESC LIMIT ?5`;

/** With DISTINCT, SQLite would read every entry of the scope by its team. */
const SAVE = `
  INSERT OR REPLACE INTO vectors (ticket, team, scope, model, vector)
  SELECT t.id, e.team, ?1, ?2, ?5 FROM tickets AS t JOIN entries AS e ON ${ENTRY_OF_TICKET}
  WHERE t.scope = ?1 AND t.run_id = ?3 AND t.key = ?4`;

const page = (onlyRuns: boolean) => `
  SELECT ticket, hex(team) AS team, vector FROM vectors AS v
  WHERE scope = ?1 AND model = ?2 AND (?3 ISNULL OR v.team = ?3) ${onlyRuns ? `AND ticket IN (${TICKETS_OF_RUNS})` : ''}
    AND ticket <= ?5 AND (ticket < ?5 OR hex(v.team) < ?6)
  ORDER BY ticket DESC, v.team DESC LIMIT ${VECTORS_PER_PAGE}`;

const ENTRIES = `
  SELECT CAST(t.ticket AS BLOB) AS ticket, CAST('[' || group_concat(e.entry) || ']' AS BLOB) AS entries
  FROM tickets AS t JOIN entries AS e ON ${ENTRY_OF_TICKET}
  WHERE t.id = ?1 AND t.scope = ?2 AND hex(e.team) = ?3 GROUP BY t.id`;

function toValues(filter: VectorFilter) {
  const { scope, model, team, runIds } = filterKeys(filter);
  return [scope, model, team, runIds && JSON.stringify(runIds)];
}

export function sqliteVectors(db: Connection): VectorMembers {
  // The team is read as hex digits, because libsql aborts the process on text that damage has made invalid.
  const tableOf = (filter: VectorFilter): VectorTable => ({
    async readPage({ ticket, team }) {
      await nextTask();
      const rows = db.allBinary<{ ticket: number; team: string; vector: ArrayBuffer }>(
        page(filter.runIds !== undefined),
        [...toValues(filter), ticket, team],
      );
      return rows.map((row) => ({ ...row, vector: new Int8Array(row.vector) }));
    },
    readEntries: async ({ ticket, team }) =>
      toEntries(db.all<TicketRow>(ENTRIES, [ticket, toKey(filter.scope), team])),
  });

  return {
    async listUnembedded(filter) {
      if (filter.scope === '') return [];
      const sql = unembedded(filter.runIds ? TICKETS_OF_RUNS : TICKETS_OF_SCOPE);
      const rows = db.all<{ id: string; ticket: string }>(sql, [...toValues(filter), filter.limit]);
      return rows.map(({ id, ticket }) => ({ id, ticket: parseStored(ticket) }));
    },

    async saveVectors({ scope, model }, tickets) {
      db.write(() => {
        for (const { id, ticket, vector } of tickets)
          db.run(SAVE, [toKey(scope), toKey(model), id, toKey(ticket), toBlob(vector)]);
      });
    },

    recallNearest: (filter, vector) => scanVectors(tableOf(filter), vector, filter.limit),
  };
}
