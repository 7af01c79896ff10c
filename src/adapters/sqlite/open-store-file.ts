import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SignalboxError } from '../../values/error.js';
import { newerFormat, storeFailed } from '../sql/store-errors.js';
import { BUSY_TIMEOUT_MS, type Connection, connect, hasCode } from './connect.js';
import { APPLICATION_ID, type Migration, migrations } from './migrations.js';

const SMALLEST_DATABASE = 512;

/** Opens a store, and creates or migrates it if need be. Writes nothing to a file that it refuses. */
export function openStoreFile(path: string, scripts = migrations): Connection {
  const file = path === ':memory:' ? path : resolve(path);
  const name = `The SQLite store ${file}`;
  let db: Connection | undefined;
  try {
    if (file !== ':memory:') prepareFile(file, name, scripts.length);
    db = connect(file, name);
    const format = readFormat(db, file, scripts.length);
    switchToWal(db);
    db.exec('PRAGMA store.synchronous = NORMAL; PRAGMA store.secure_delete = ON');
    if (format < scripts.length) migrate(db, file, scripts);
    return db;
  } catch (error) {
    db?.close();
    throw hasCode(error, 'SQLITE_NOTADB') ? notAStore(file, 'no SQLite database') : storeFailed(name, error);
  }
}

/** The header is never read with `fs`: closing any descriptor of a file drops this process's locks on it. */
function prepareFile(file: string, name: string, newest: number): void {
  mkdirSync(dirname(file), { recursive: true });
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isFile()) throw notAStore(file, stats.isDirectory() ? 'a folder' : 'no regular file');
  // SQLite takes a file of one byte for an empty one, and would overwrite it.
  if (stats.size > 0 && stats.size < SMALLEST_DATABASE) throw notAStore(file, 'no SQLite database');
  if (!existsSync(`${file}-wal`) || existsSync(`${file}-journal`)) return;
  // Closing a connection that may write would fold that log into a file that may not be ours.
  const reader = connect(`${pathToFileURL(file).href}?mode=ro`, name);
  try {
    readFormat(reader, file, newest);
  } finally {
    reader.close();
  }
}

/** 0 for an empty database. It reads one snapshot, since another process may be creating the store. */
function readFormat(db: Connection, file: string, newest: number): number {
  db.exec('SAVEPOINT format');
  try {
    const tables = db.number('SELECT count(*) FROM store.sqlite_schema');
    const application = db.number('PRAGMA store.application_id');
    const format = db.number('PRAGMA store.user_version');
    if (tables === 0 && application === 0 && format === 0) return 0;
    if (application !== APPLICATION_ID) throw notAStore(file, "another program's SQLite database");
    if (format > newest) throw newerFormat(file, format, newest);
    return format;
  } finally {
    db.exec('RELEASE format');
  }
}

/** When two processes switch a new file at once, SQLite fails one of them without waiting. */
function switchToWal(db: Connection): void {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.exec('PRAGMA store.journal_mode = WAL');
      return;
    } catch (error) {
      if (!hasCode(error, 'SQLITE_BUSY') || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + Math.random() * 10);
    }
  }
}

function migrate(db: Connection, file: string, scripts: readonly Migration[]): void {
  db.write(() => {
    // Read again under the lock: another process may have been first.
    for (const script of scripts.slice(readFormat(db, file, scripts.length))) {
      if (typeof script === 'string') db.exec(script);
      else script(db);
    }
    db.exec(`PRAGMA store.application_id = ${APPLICATION_ID}; PRAGMA store.user_version = ${scripts.length}`);
  });
}

function notAStore(file: string, what: string): SignalboxError {
  return new SignalboxError(
    'not-a-store',
    `${file} is not a Signalbox store: it is ${what}. It was left as it is.`,
  );
}
