import type { KnowledgeRepository, RunKey, StoredEntry } from '../../recall/knowledge.js';
import { rankEntries } from '../../recall/rank-entries.js';
import { encodeEntry, groupByTicket, type TicketRow, toEntries } from '../sql/entry-rows.js';
import { parseStored } from '../sql/parse-stored.js';
import { ENTRIES_PER_TOKEN, entryTokens, pickCandidates, queryTokens } from '../sql/recall-index.js';
import { keysOf, toKey, whereTarget } from '../sql/to-key.js';
import { asBytes, type Connection } from './connect.js';
import { clearCopies, deleteInSlices } from './erase.js';
import { sqliteVectors } from './sqlite-vectors.js';

const RUN = 'scope = ?1 AND run_id = ?2';

/** Hops along the index from team to team, where DISTINCT would read every entry of the scope. */
const TEAMS = `
  WITH RECURSIVE teams (team) AS (
    SELECT min(team) FROM entries WHERE scope = ?1
    UNION ALL
    SELECT (SELECT min(team) FROM entries WHERE scope = ?1 AND team > teams.team) FROM teams WHERE team NOTNULL
  )
  SELECT ${asBytes('team')} FROM teams WHERE team NOTNULL`;

const NEWEST_BY_TOKEN = `
  SELECT (
    SELECT json_group_array(rowid)
    FROM (SELECT rowid FROM recall WHERE recall MATCH token.value ORDER BY rowid DESC LIMIT ${ENTRIES_PER_TOKEN})
  ) AS ids
  FROM json_each(?) AS token`;

const CANDIDATES = `
  SELECT (SELECT ${asBytes('ticket')} FROM tickets WHERE id = e.ticket) AS ticket,
    CAST('[' || group_concat(e.entry) || ']' AS BLOB) AS entries
  FROM json_each(?1) AS candidate CROSS JOIN entries AS e ON e.id = candidate.value
  WHERE e.scope = ?2 AND (?3 ISNULL OR e.team = ?3)
  GROUP BY e.ticket`;

/** A BigInt gives the same digits as a number of this size, several times faster. */
const toWord = (token: number) => BigInt(token).toString(36);

export function sqliteKnowledge(db: Connection): KnowledgeRepository {
  const addEntry = (run: RunKey, ticketKey: string, stored: StoredEntry, found: number[] = []) => {
    const keys = [...keysOf(run), toKey(stored.key)];
    const tokens = found.map(toWord).join(' ');
    const { lastInsertRowid } = db.run(
      `INSERT INTO entries (scope, run_id, key, ticket, team, entry, tokens)
       VALUES (?1, ?2, ?3, (SELECT id FROM tickets WHERE ${RUN} AND key = ?4), ?5, ?6, ?7)`,
      [...keys, ticketKey, toKey(stored.team), encodeEntry(stored.entry), tokens],
    );
    if (tokens) db.run('INSERT INTO recall (rowid, tokens) VALUES (?, ?)', [Number(lastInsertRowid), tokens]);
  };

  return {
    ...sqliteVectors(db),

    async saveDigests(run, digests) {
      db.write(() => {
        for (const stored of digests) {
          db.run(
            `INSERT INTO digests (scope, run_id, key, digest) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET digest = excluded.digest`,
            [...keysOf(run), toKey(stored.key), JSON.stringify(stored)],
          );
        }
      });
    },

    async listDigests(run) {
      const rows = db.all<{ digest: string }>(
        `SELECT ${asBytes('digest')} FROM digests WHERE ${RUN} ORDER BY id`,
        keysOf(run),
      );
      return rows.map((row) => parseStored(row.digest));
    },

    async saveEntries(run, entries) {
      db.write(() => {
        // Deleting from the full-text index flushes it even when no row matches, so look first.
        if (db.all(`SELECT id FROM entries WHERE ${RUN} LIMIT 1`, keysOf(run)).length > 0) {
          for (const { key } of entries)
            db.run(`DELETE FROM entries WHERE ${RUN} AND key = ?3`, [...keysOf(run), toKey(key)]);
        }
        for (const { key, json, group } of groupByTicket(entries)) {
          const sql =
            'INSERT INTO tickets (scope, run_id, key, ticket) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
          db.run(sql, [...keysOf(run), key, json]);
          const tokens = entryTokens(run.scope, group);
          for (const [index, stored] of group.entries()) addEntry(run, key, stored, tokens[index]);
        }
      });
    },

    async recall({ scope, team, text, limit, runIds }) {
      if (scope === '') return [];
      const teamKey = team === undefined ? null : toKey(team);
      const teamKeys =
        teamKey === null ? db.all<{ team: string }>(TEAMS, [toKey(scope)]).map((row) => row.team) : [teamKey];
      const byWords = () => {
        const words = queryTokens(scope, teamKeys, text).map(toWord);
        const found = db.all<{ ids: string }>(NEWEST_BY_TOKEN, [JSON.stringify(words)]);
        return pickCandidates(
          found.map((row) => parseStored(row.ids)),
          limit,
        );
      };
      const ofRun = (runId: string) =>
        db.all<{ id: number }>(`SELECT id FROM entries WHERE ${RUN}`, keysOf({ scope, runId }));
      const ids = runIds ? runIds.flatMap(ofRun).map(({ id }) => id) : byWords();
      const rows = db.all<TicketRow>(CANDIDATES, [JSON.stringify(ids), toKey(scope), teamKey]);
      return rankEntries(text, toEntries(rows), limit);
    },

    async delete(target) {
      const { where, keys } = whereTarget(target);
      const of = (table: string) => ({ table, where, values: keys });
      await deleteInSlices(db, { index: 'recall', rows: [of('entries'), of('tickets'), of('digests')] });
      await clearCopies(db, target);
    },
  };
}
