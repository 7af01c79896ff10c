import pg from 'pg';
import { afterAll, onTestFinished } from 'vitest';
import { postgresStore } from 'xstate-signalbox/postgres';
import { describeForks } from '../behaviour/describe-forks.js';
import { describeHandles } from '../behaviour/describe-handles.js';
import { describeRemoteHolder } from '../durability/describe-remote-holder.js';
import { startPostgres } from './postgres-server.js';

const server = await startPostgres();
afterAll(() => server.stop());

function open() {
  const pool = new pg.Pool({ connectionString: server.url });
  onTestFinished(() => pool.end());
  return postgresStore(pool);
}

describeHandles('on Postgres', { store: open, reopen: open, serve: async (team) => team });
describeRemoteHolder('on Postgres', server.createDatabase);
describeForks('on Postgres', { store: open, serve: async (team) => team });
