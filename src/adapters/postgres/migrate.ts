import { SignalboxError } from '../../values/error.js';
import { newerFormat } from '../sql/store-errors.js';
import type { Connection, Query } from './connect.js';
import { migrations } from './migrations.js';

/** "SBOX". Advisory locks are shared by a whole database, so the number only has to be unlikely. */
const MIGRATION_LOCK = 0x53424f58;

/** The same connection, which migrates the store before its first call. A failed try is made again. */
export function migrateOnFirstUse(db: Connection): Connection {
  let migrated: Promise<void> | undefined;
  const ready = () => {
    migrated ??= migrate(db).catch((error) => {
      migrated = undefined;
      throw error;
    });
    return migrated;
  };
  return {
    query: (sql, values) => ready().then(() => db.query(sql, values)),
    transaction: (work) => ready().then(() => db.transaction(work)),
  };
}

/** A store that is up to date is only read, so its user needs no right to create tables. */
function migrate(db: Connection): Promise<void> {
  return db.transaction(async (query) => {
    await query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const format = await readFormat(query);
    if (format > migrations.length) throw newerFormat('This Postgres database', format, migrations.length);
    if (format === migrations.length) return;
    for (const script of migrations.slice(format))
      await (typeof script === 'string' ? query(script) : script(query));
    await query('UPDATE signalbox_format SET version = $1', [migrations.length]);
  });
}

/** Looks only in the current schema. A store further along the search path may be another tenant's. */
async function readFormat(query: Query): Promise<number> {
  const tables = await query<{ name: string }>(
    `SELECT relname AS name FROM pg_class
     WHERE relname IN ('signalbox_format', 'signalbox_runs')
       AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())`,
  );
  if (tables.length === 0) return 0;
  const marked = tables.some(({ name }) => name === 'signalbox_format');
  const [row] = marked ? await query<{ version: number }>('SELECT version FROM signalbox_format') : [];
  if (row) return row.version;
  throw new SignalboxError(
    'not-a-store',
    `This Postgres database has a table ${tables[0]?.name} that is not of a Signalbox store. Use another schema.`,
  );
}
