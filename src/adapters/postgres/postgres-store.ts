import type { CommandRepository, PayloadRepository, Store } from '../../runtime/store/store.js';
import { SignalboxError } from '../../values/error.js';
import { keysOf, toKey } from '../sql/to-key.js';
import { type Connection, connect, type PostgresPool } from './connect.js';
import { migrateOnFirstUse } from './migrate.js';
import { postgresCommands } from './postgres-commands.js';
import { postgresJournal } from './postgres-journal.js';
import { postgresKnowledge } from './postgres-knowledge.js';

/** A store in a PostgreSQL database. */
export interface PostgresStore extends Store {
  payloads: PayloadRepository;
  commands: CommandRepository;
}

/**
 * A store on a `pg.Pool`, which stays yours to end. Its first call creates or migrates the `signalbox_*` tables
 * in the connection's schema; any number of processes, on any number of machines, may start at once.
 */
export function postgresStore(pool: PostgresPool): PostgresStore {
  // A pg.Client has both methods too, but cannot lend a connection for a transaction.
  if (typeof pool?.query !== 'function' || typeof pool.connect !== 'function' || 'escapeLiteral' in pool) {
    throw new SignalboxError(
      'invalid-options',
      'postgresStore needs a pool. Run `npm install pg`, and pass `new pg.Pool({ connectionString })`.',
    );
  }
  const db = migrateOnFirstUse(connect(pool));
  return {
    journal: postgresJournal(db),
    knowledge: postgresKnowledge(db),
    payloads: postgresPayloads(db),
    commands: postgresCommands(db),
  };
}

function postgresPayloads(db: Connection): PayloadRepository {
  return {
    async put(run, key, data) {
      const sql = 'INSERT INTO signalbox_payloads VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING';
      await db.query(sql, [...keysOf(run), toKey(key), Buffer.from(data)]);
    },

    async get(run, key) {
      const sql = 'SELECT data FROM signalbox_payloads WHERE scope = $1 AND run_id = $2 AND key = $3';
      const [row] = await db.query<{ data: Buffer }>(sql, [...keysOf(run), toKey(key)]);
      return row && new Uint8Array(row.data);
    },
  };
}
