import type { CommandRepository, Lease, PayloadRepository, Store } from '../../runtime/store/store.js';
import { SignalboxError } from '../../values/error.js';
import { keysOf, toKey } from '../sql/to-key.js';
import type { Connection } from './connect.js';
import { openStoreFile } from './open-store-file.js';
import { sqliteCommands } from './sqlite-commands.js';
import { releaseLease, sqliteJournal } from './sqlite-journal.js';
import { sqliteKnowledge } from './sqlite-knowledge.js';

/** A store in one SQLite file. */
export interface SqliteStore extends Store {
  payloads: PayloadRepository;
  commands: CommandRepository;
  /** Gives up its leases and closes the file. A process may also exit without it, and loses nothing. */
  close(): void;
}

/**
 * Opens the store in the file at `path`, and creates the file and its folders if need be. Several processes
 * of one machine may share it. Throws `not-a-store` or `unsupported-format`, and leaves such a file untouched.
 */
export function sqliteStore(path: string): SqliteStore {
  if (typeof path !== 'string' || path.trim() === '' || path.includes('\0')) {
    throw new SignalboxError('invalid-options', "sqliteStore needs the path of a file, such as 'runs.db'.");
  }
  const db = openStoreFile(path);
  const held = new Map<string, Lease>();
  return {
    journal: sqliteJournal(db, held),
    knowledge: sqliteKnowledge(db),
    payloads: sqlitePayloads(db),
    commands: sqliteCommands(db),
    close() {
      try {
        for (const lease of held.values()) releaseLease(db, lease);
      } finally {
        held.clear();
        db.close();
      }
    },
  };
}

function sqlitePayloads(db: Connection): PayloadRepository {
  return {
    async put(run, key, data) {
      const sql =
        'INSERT INTO payloads (scope, run_id, key, data) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
      db.write(() => db.run(sql, [...keysOf(run), toKey(key), Buffer.from(data)]));
    },

    async get(run, key) {
      const sql = 'SELECT data FROM payloads WHERE scope = ? AND run_id = ? AND key = ?';
      return db.bytes(sql, [...keysOf(run), toKey(key)]);
    },
  };
}
