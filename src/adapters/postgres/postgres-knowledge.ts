import type { KnowledgeRepository } from '../../recall/knowledge.js';
import { rankEntries } from '../../recall/rank-entries.js';
import { encodeEntry, groupByTicket, type TicketRow, toEntries } from '../sql/entry-rows.js';
import { parseStored } from '../sql/parse-stored.js';
import { ENTRIES_PER_TOKEN, entryTokens, pickCandidates, queryTokens } from '../sql/recall-index.js';
import { keysOf, toKey, whereTarget } from '../sql/to-key.js';
import type { Connection } from './connect.js';
import { postgresVectors } from './postgres-vectors.js';

const RUN = 'scope = $1 AND run_id = $2';

const SAVE_DIGESTS = `
  INSERT INTO signalbox_digests (scope, run_id, key, digest) SELECT $1, $2, * FROM unnest($3::text[], $4::text[])
  ON CONFLICT (scope, run_id, key) DO UPDATE SET digest = excluded.digest`;

/** The update changes nothing. It returns the id, and makes two writers of one run take turns. */
const SAVE_TICKET = `
  INSERT INTO signalbox_tickets (scope, run_id, key, ticket) VALUES ($1, $2, $3, $4)
  ON CONFLICT (scope, run_id, key) DO UPDATE SET key = excluded.key RETURNING id`;

const ADD_ENTRIES = `
  WITH added AS (
    INSERT INTO signalbox_entries (scope, run_id, ticket, key, team, entry, tokens)
    SELECT $1, $2, $3, key, team, entry, tokens::bigint[]
    FROM unnest($4::text[], $5::text[], $6::text[], $7::text[]) AS given (key, team, entry, tokens)
    RETURNING id, tokens
  )
  INSERT INTO signalbox_recall SELECT unnest(tokens), id FROM added`;

const removeEntries = (where: string) => `
  WITH removed AS (DELETE FROM signalbox_entries WHERE ${where} RETURNING id, tokens)
  DELETE FROM signalbox_recall WHERE (token, entry) IN (SELECT unnest(tokens), id FROM removed)`;

/** Hops along the index from team to team, where DISTINCT would read every entry of the scope. */
const TEAMS = `
  WITH RECURSIVE teams (team) AS (
    SELECT min(team) FROM signalbox_entries WHERE scope = $1
    UNION ALL
    SELECT (SELECT min(team) FROM signalbox_entries WHERE scope = $1 AND team > teams.team)
    FROM teams WHERE team IS NOT NULL
  )
  SELECT team FROM teams WHERE team IS NOT NULL`;

const NEWEST_BY_TOKEN = `
  SELECT array_to_json(ARRAY(
    SELECT entry FROM signalbox_recall WHERE token = wanted ORDER BY entry DESC LIMIT ${ENTRIES_PER_TOKEN}
  ))::text AS ids
  FROM unnest($1::bigint[]) AS wanted`;

const OF_RUNS = 'SELECT id FROM signalbox_entries WHERE scope = $1 AND run_id = ANY ($2)';

const CANDIDATES = `
  WITH e AS MATERIALIZED (SELECT scope, team, ticket, entry FROM signalbox_entries WHERE id = ANY ($1))
  SELECT (SELECT ticket FROM signalbox_tickets WHERE id = e.ticket), '[' || string_agg(entry, ',') || ']' AS entries
  FROM e WHERE scope = $2 AND team = ANY ($3) GROUP BY e.ticket`;

export function postgresKnowledge(db: Connection): KnowledgeRepository {
  return {
    ...postgresVectors(db),

    async saveDigests(run, digests) {
      const byKey = new Map(digests.map((stored) => [toKey(stored.key), JSON.stringify(stored)]));
      await db.query(SAVE_DIGESTS, [...keysOf(run), [...byKey.keys()], [...byKey.values()]]);
    },

    async listDigests(run) {
      const sql = `SELECT digest FROM signalbox_digests WHERE ${RUN} ORDER BY id`;
      return (await db.query<{ digest: string }>(sql, keysOf(run))).map((row) => parseStored(row.digest));
    },

    saveEntries: (run, entries) =>
      db.transaction(async (query) => {
        for (const { key, json, group } of groupByTicket(entries)) {
          const [ticket] = await query<{ id: string }>(SAVE_TICKET, [...keysOf(run), key, json]);
          const keys = group.map((stored) => toKey(stored.key));
          await query(removeEntries(`${RUN} AND key = ANY ($3)`), [...keysOf(run), keys]);
          await query(ADD_ENTRIES, [
            ...keysOf(run),
            ticket?.id,
            keys,
            group.map((stored) => toKey(stored.team)),
            group.map((stored) => encodeEntry(stored.entry)),
            entryTokens(run.scope, group).map((tokens) => `{${tokens}}`),
          ]);
        }
      }),

    async recall({ scope, team, text, limit, runIds }) {
      if (scope === '') return [];
      const teamKeys =
        team === undefined
          ? (await db.query<{ team: string }>(TEAMS, [toKey(scope)])).map((row) => row.team)
          : [toKey(team)];
      const byWords = async () => {
        const found = await db.query<{ ids: string }>(NEWEST_BY_TOKEN, [queryTokens(scope, teamKeys, text)]);
        return pickCandidates(
          found.map((row) => parseStored(row.ids)),
          limit,
        );
      };
      const ofRuns = runIds && (await db.query<{ id: string }>(OF_RUNS, [toKey(scope), runIds.map(toKey)]));
      const ids = ofRuns?.map(({ id }) => id) ?? (await byWords());
      const rows = await db.query<TicketRow>(CANDIDATES, [ids, toKey(scope), teamKeys]);
      return rankEntries(text, toEntries(rows), limit);
    },

    delete: (target) =>
      db.transaction(async (query) => {
        const { where, keys } = whereTarget(target);
        await query(`DELETE FROM signalbox_tickets WHERE ${where}`, keys);
        await query(removeEntries(where), keys);
        await query(`DELETE FROM signalbox_digests WHERE ${where}`, keys);
      }),
  };
}
