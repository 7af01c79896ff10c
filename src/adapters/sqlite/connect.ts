import type Database from 'libsql';
import { SignalboxError } from '../../values/error.js';
import { storeFailed } from '../sql/store-errors.js';
import { loadLibsql } from './load-libsql.js';

type Value = string | number | null | Buffer;

/** One connection to one file, whose schema is named `store`. Statements are prepared once. */
export interface Connection {
  exec(sql: string): void;
  /**
   * Returns how many rows changed, and the id of the last row inserted. Change rows only inside `write`:
   * libsql leaves a statement that timed out on the lock active, and then nothing can commit.
   */
  run(sql: string, values: Value[]): { changes: number; lastInsertRowid: number | bigint };
  /** Stored text must be selected through {@link asBytes}. */
  all<Row>(sql: string, values?: Value[]): Row[];
  /** The bytes of the one BLOB that a query gives. */
  bytes(sql: string, values: Value[]): Uint8Array | undefined;
  /** Like `all`, but each BLOB stays an ArrayBuffer. */
  allBinary<Row>(sql: string, values: Value[]): Row[];
  /** The one number that a query or pragma gives. It is prepared anew, as a pragma must be. */
  number(sql: string): number;
  /** Runs `work` as one transaction that holds the write lock from its start. */
  write<T>(work: () => T): T;
  isOpen(): boolean;
  close(): void;
}

export const BUSY_TIMEOUT_MS = 10_000;

/** Selects text as bytes, for `all` to decode: libsql aborts the process on text that damage has made invalid. */
export const asBytes = (...columns: string[]) =>
  columns.map((name) => `CAST(${name} AS BLOB) AS ${name}`).join(', ');

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function decodeText(row: unknown): unknown {
  const columns = row as Record<string, unknown>;
  for (const [name, value] of Object.entries(columns)) {
    if (typeof value === 'object' && value !== null) columns[name] = utf8.decode(value as ArrayBuffer);
  }
  return columns;
}

/**
 * The file is attached to an empty database rather than opened. libsql keeps an opened file until its last
 * statement is garbage-collected, whereas detaching closes it there and then.
 */
export function connect(location: string, name: string): Connection {
  const Libsql = loadLibsql();
  const database = new Libsql(':memory:');
  const statements = new Map<string, Database.Statement<[Value[]]>>();

  const guard = <T>(work: () => T): T => {
    if (!database.open) throw new SignalboxError('store-failed', `${name} is closed.`, { retryable: false });
    try {
      return work();
    } catch (error) {
      throw storeFailed(name, error);
    }
  };

  const prepared = (sql: string) => {
    const statement = statements.get(sql) ?? database.prepare<[Value[]]>(sql);
    statements.set(sql, statement);
    return statement;
  };

  const connection: Connection = {
    exec: (sql) => void guard(() => database.exec(sql)),
    run: (sql, values) => guard(() => prepared(sql).run(values)),
    all: <Row>(sql: string, values: Value[] = []) =>
      guard(() => prepared(sql).all(values).map(decodeText) as Row[]),
    bytes(sql, values) {
      const [data] = guard(() => prepared(sql).pluck().all(values));
      return data === undefined ? undefined : new Uint8Array(data as ArrayBuffer);
    },
    allBinary: <Row>(sql: string, values: Value[]) => guard(() => prepared(sql).all(values) as Row[]),
    number: (sql) => guard(() => Number(database.prepare(sql).pluck().all()[0])),
    write(work) {
      connection.exec('BEGIN IMMEDIATE');
      try {
        const result = work();
        connection.exec('COMMIT');
        return result;
      } catch (error) {
        // After some errors, a full disk among them, SQLite has rolled back by itself.
        if (database.inTransaction) connection.exec('ROLLBACK');
        throw error;
      }
    },
    isOpen: () => database.open,
    close() {
      if (!database.open) return;
      try {
        connection.exec('DETACH store');
      } finally {
        statements.clear();
        database.close();
      }
    },
  };

  connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  connection.run('ATTACH $1 AS store', [location]);
  return connection;
}

/** Whether SQLite gave this code, or one that extends it, for a connection's error. */
export function hasCode(error: unknown, code: string): boolean {
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Error && 'code' in cause && String(cause.code).startsWith(code);
}
