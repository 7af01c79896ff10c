// Writes a SQLite file and a Postgres dump with a packed release, and what that release reads from each.
// Copy `test` into an empty project of type "module", install the packed file, xstate, pg and tsx there, and run:
//   npx tsx test/durability/write-packed-stores.ts FOLDER
// The fixtures of a released format are never written again, so FOLDER must be new.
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
import { exportTeam, TICKET } from './export-team.js';
import { OTHER_SCOPE, PAYLOAD, readStore } from './read-store.js';

const folder = process.argv[2];
if (!folder) throw new Error('Name a new folder, such as test/durability/fixtures/format-1/packed.');
mkdirSync(folder);
const save = (name: string, data) => writeFileSync(join(folder, `${name}.gz`), gzipSync(data, { level: 9 }));

// A lease names its holder's machine, and the fixtures should not name a real one.
os.hostname = () => 'build-server';
syncBuiltinESMExports();

/** To a store, a crash is the end of all writes. This one comes between two steps, and leaves the lease held. */
function crashing(store) {
  const append = (lease, batch) =>
    batch.entries.some(({ name }) => name === 'ship/send')
      ? Promise.reject(new Error('crashed'))
      : store.journal.append(lease, batch);
  return { ...store, journal: { ...store.journal, append, release: async () => {} } };
}

async function writeRuns(store) {
  const run = (target, runId: string, scope?: string) =>
    exportTeam(target).run(
      { ticket: TICKET, attachments: { ask: runId === 'waiting' } },
      { runId, scope, context: { log() {} } },
    );
  for (const scope of ['acme', OTHER_SCOPE, undefined]) await run(store, 'finished', scope);
  await run(store, 'waiting', 'acme');
  await run(crashing(store), 'crashed', 'acme');
  await store.payloads.put(PAYLOAD.run, PAYLOAD.key, PAYLOAD.data);
  return JSON.stringify(await readStore(store));
}

// The crashed run's lease is dated 1970, so that it has expired whatever the reader's clock says.

const live = join(folder, 'store.sqlite');
save('sqlite.json', await writeRuns(sqliteStore(live)));
const file = new Database(live);
file.exec('UPDATE runs SET expires_at = 1 WHERE token IS NOT NULL; PRAGMA wal_checkpoint(TRUNCATE)');
save('store.sqlite', readFileSync(live));
for (const suffix of ['', '-wal', '-shm']) rmSync(live + suffix, { force: true });

const server = await startPostgres();
const pool = new pg.Pool({ connectionString: await server.createDatabase() });
save('postgres.json', await writeRuns(postgresStore(pool)));
await pool.query(`UPDATE signalbox_runs SET expires_at = 'epoch' WHERE token IS NOT NULL`);
const flags = ['--inserts', '--no-owner', '--no-privileges', '--dbname', pool.options.connectionString];
const dump = execFileSync('pg_dump', flags, { encoding: 'utf8', maxBuffer: 2 ** 28 });
// Without psql's own commands and the settings of one version, any client can load it into any server.
save('postgres.sql', dump.replace(/^(\\|SET |--).*\n/gm, ''));
await pool.end();
await server.stop();
