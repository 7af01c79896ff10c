import { runNotFound } from '../../runtime/store/read-journal.js';
import type { CommandRepository } from '../../runtime/store/store.js';
import { parseStored } from '../sql/parse-stored.js';
import { keyColumns, keysOf, toKey } from '../sql/to-key.js';
import type { Connection } from './connect.js';

const RUN = 'FROM signalbox_runs WHERE scope = $1 AND run_id = $2';

/** The lock waits for a deletion in progress, which then shows as a run that is not there. */
const ADD = `
  WITH found AS (SELECT id, team ${RUN} FOR KEY SHARE), added AS (
    INSERT INTO signalbox_commands (run, team, key, command) SELECT id, team, $3, $4 FROM found ON CONFLICT DO NOTHING
  )
  SELECT id FROM found`;

const OF_TEAMS = 'team = ANY ($1)';
const OF_RUNS = `run = ANY (ARRAY(
  SELECT (SELECT id FROM signalbox_runs WHERE scope = wanted.scope AND run_id = wanted.run_id)
  FROM unnest($1::text[], $2::text[]) AS wanted (scope, run_id)
))`;

export function postgresCommands(db: Connection): CommandRepository {
  return {
    async add({ scope, runId, id, command }) {
      const run = { scope, runId };
      const found = await db.query(ADD, [...keysOf(run), toKey(id), JSON.stringify({ ...run, id, command })]);
      if (found.length === 0) throw runNotFound(run);
    },

    async list(filter) {
      const [where, values] =
        'runs' in filter ? [OF_RUNS, keyColumns(filter.runs)] : [OF_TEAMS, [filter.teams.map(toKey)]];
      const sql = `SELECT command FROM signalbox_commands WHERE ${where} ORDER BY id`;
      return (await db.query<{ command: string }>(sql, values)).map((row) => parseStored(row.command));
    },

    async remove(run, id) {
      const sql = `DELETE FROM signalbox_commands WHERE run = (SELECT id ${RUN}) AND key = $3`;
      await db.query(sql, [...keysOf(run), toKey(id)]);
    },
  };
}
