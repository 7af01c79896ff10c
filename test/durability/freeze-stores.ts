import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import pg from 'pg';
import { postgresStore } from 'xstate-signalbox/postgres';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { startPostgres } from '../cluster/postgres-server.js';

// A lease names its holder's machine, and the fixtures should not name a real one.
os.hostname = () => 'build-server';
syncBuiltinESMExports();

/**
 * Fills a SQLite file and a Postgres database with `writeRuns`, and saves each in a new folder, with what `writeRuns`
 * returned for it. A lease that is still held is dated 1970, so that it has expired whatever the reader's clock says.
 */
export async function freezeStores(folder: string, writeRuns) {
  mkdirSync(folder);
  const save = (name: string, data) =>
    writeFileSync(join(folder, `${name}.gz`), gzipSync(data, { level: 9 }));

  const live = join(folder, 'store.sqlite');
  save('sqlite.json', JSON.stringify(await writeRuns(sqliteStore(live))));
  const file = new Database(live);
  file.exec('UPDATE runs SET expires_at = 1 WHERE token IS NOT NULL; PRAGMA wal_checkpoint(TRUNCATE)');
  save('store.sqlite', readFileSync(live));
  for (const suffix of ['', '-wal', '-shm']) rmSync(live + suffix, { force: true });

  const server = await startPostgres();
  const pool = new pg.Pool({ connectionString: await server.createDatabase() });
  save('postgres.json', JSON.stringify(await writeRuns(postgresStore(pool))));
  await pool.query(`UPDATE signalbox_runs SET expires_at = 'epoch' WHERE token IS NOT NULL`);
  const flags = ['--inserts', '--no-owner', '--no-privileges', '--dbname', pool.options.connectionString];
  const dump = execFileSync('pg_dump', flags, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  // Without psql's own commands and the settings of one version, any client can load it into any server.
  save('postgres.sql', dump.replace(/^(\\|SET |--).*\n/gm, ''));
  await pool.end();
  await server.stop();
}
