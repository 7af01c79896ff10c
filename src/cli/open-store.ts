import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoryStore } from '../runtime/store/memory-store.js';
import type { Store } from '../runtime/store/store.js';
import { explainMissingPeer } from '../values/optional-peer.js';
import { usageError } from './command.js';
import { isPostgresUrl, withoutPassword } from './hide-password.js';

export const DEFAULT_FOLDER = '.signalbox';
export const DEFAULT_SCOPE = 'local';
const FILE_IN_FOLDER = 'runs.db';
const CONNECT_TIMEOUT_MS = 10_000;

export const storeFlag = {
  value: 'PATH',
  help: `A SQLite file, a folder for one, or a Postgres URL (default ${DEFAULT_FOLDER}/)`,
} as const;

export interface OpenStore {
  store: Store;
  /** Its path, or its URL without the password. */
  name: string;
  /** The SQLite file, whether or not it exists. */
  file?: string;
  close(): Promise<void>;
}

/**
 * Opens the store that `--store` names. Without `create`, no file is made: a missing default store reads as empty,
 * and a missing named store is a usage error.
 */
export async function openStore(target: string | undefined, { create = false } = {}): Promise<OpenStore> {
  if (target && isPostgresUrl(target)) return openPostgres(target);
  if (target && /^[a-z][\w+:.-]+:\/\//i.test(target))
    throw usageError('--store takes a path, or a URL that starts with postgres:// or postgresql://.');

  const name =
    target === undefined || isFolder(target) ? join(target ?? DEFAULT_FOLDER, FILE_IN_FOLDER) : target;
  const file = resolve(name);
  if (!create && !existsSync(file)) {
    if (target) throw usageError(`There is no store at ${name}.`);
    return { store: memoryStore(), name, file, close: async () => {} };
  }
  if (!target) makeDefaultFolder();
  const { sqliteStore } = await import('../adapters/sqlite/index.js');
  const store = sqliteStore(file);
  return { store, name, file, close: async () => store.close() };
}

/** Opens a store, runs `work`, and closes the store. */
export async function withStore<Value>(
  target: string | undefined,
  options: { create?: boolean },
  work: (opened: OpenStore) => Promise<Value>,
): Promise<Value> {
  const opened = await openStore(target, options);
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

/** The folder holds tickets and attachments in plain text, so other users cannot read it and Git ignores it. */
export function makeDefaultFolder(): void {
  if (mkdirSync(DEFAULT_FOLDER, { recursive: true, mode: 0o700 }))
    writeFileSync(join(DEFAULT_FOLDER, '.gitignore'), '*\n');
}

function isFolder(path: string): boolean {
  return /[\\/]$/.test(path) || (existsSync(path) && statSync(path).isDirectory());
}

async function openPostgres(url: string): Promise<OpenStore> {
  const { default: pg } = await import('pg').catch(
    explainMissingPeer({ neededBy: 'A Postgres store', install: 'pg' }),
  );
  const { postgresStore } = await import('../adapters/postgres/index.js');
  const pool = new pg.Pool({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  // The pool replaces an idle connection that breaks, but an error without a listener would end the process.
  pool.on('error', () => {});
  return { store: postgresStore(pool), name: withoutPassword(url), close: () => pool.end() };
}
