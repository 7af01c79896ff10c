import { runNotFound } from '../../runtime/store/read-journal.js';
import type { CommandRepository } from '../../runtime/store/store.js';
import { parseStored } from '../sql/parse-stored.js';
import { keysOf, toKey } from '../sql/to-key.js';
import { asBytes, type Connection } from './connect.js';

const RUN = 'FROM runs WHERE scope = ?1 AND run_id = ?2';
const ADD = `INSERT INTO commands (run, team, key, command) SELECT id, team, ?3, ?4 ${RUN} ON CONFLICT DO NOTHING`;
const OF_TEAMS = 'team IN (SELECT value FROM json_each(?))';
const OF_RUNS = `run IN (
  SELECT runs.id FROM json_each(?) AS wanted CROSS JOIN runs ON scope = wanted.value ->> 0 AND run_id = wanted.value ->> 1
)`;

export function sqliteCommands(db: Connection): CommandRepository {
  return {
    async add({ scope, runId, id, command }) {
      const run = { scope, runId };
      db.write(() => {
        if (db.all(`SELECT id ${RUN}`, keysOf(run)).length === 0) throw runNotFound(run);
        db.run(ADD, [...keysOf(run), toKey(id), JSON.stringify({ ...run, id, command })]);
      });
    },

    async list(filter) {
      const [where, keys] =
        'runs' in filter ? [OF_RUNS, filter.runs.map(keysOf)] : [OF_TEAMS, filter.teams.map(toKey)];
      const sql = `SELECT ${asBytes('command')} FROM commands WHERE ${where} ORDER BY id`;
      return db.all<{ command: string }>(sql, [JSON.stringify(keys)]).map((row) => parseStored(row.command));
    },

    async remove(run, id) {
      const sql = `DELETE FROM commands WHERE run = (SELECT id ${RUN}) AND key = ?3`;
      db.write(() => db.run(sql, [...keysOf(run), toKey(id)]));
    },
  };
}
