import pg from 'pg';
import { afterAll, describe, onTestFinished } from 'vitest';
import { postgresStore } from 'xstate-signalbox/postgres';
import { readPacked, testPackedStore } from '../durability/open-packed-store.js';
import { startPostgres } from './postgres-server.js';

const server = await startPostgres();
afterAll(() => server.stop());

describe('a Postgres database that the packed release wrote', () => {
  testPackedStore('postgres', async () => {
    const connectionString = await server.createDatabase();
    // The dump empties its connection's search path, so the store must not use that connection.
    const loader = new pg.Client(connectionString);
    await loader.connect();
    await loader.query(readPacked('postgres.sql').toString()).finally(() => loader.end());
    return () => {
      const pool = new pg.Pool({ connectionString });
      onTestFinished(() => pool.end());
      return postgresStore(pool);
    };
  });
});
