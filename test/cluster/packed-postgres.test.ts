import pg from 'pg';
import { afterAll, describe, onTestFinished } from 'vitest';
import { postgresStore } from 'xstate-signalbox/postgres';
import { readDeskFixture, testDeskStore } from '../durability/open-desk-store.js';
import { readPacked, testPackedStore } from '../durability/open-packed-store.js';
import { startPostgres } from './postgres-server.js';

const server = await startPostgres();
afterAll(() => server.stop());

const copyOf = (dump: Buffer) => async () => {
  const connectionString = await server.createDatabase();
  // The dump empties its connection's search path, so the store must not use that connection.
  const loader = new pg.Client(connectionString);
  await loader.connect();
  await loader.query(dump.toString()).finally(() => loader.end());
  return () => {
    const pool = new pg.Pool({ connectionString });
    onTestFinished(() => pool.end());
    return postgresStore(pool);
  };
};

describe('a Postgres database that the packed release wrote', () => {
  testPackedStore('postgres', copyOf(readPacked('postgres.sql')));
});

describe('a Postgres database of format 2', () => {
  testDeskStore('postgres', copyOf(readDeskFixture('postgres.sql')));
});
