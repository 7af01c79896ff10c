import pg from 'pg';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { deleteScope } from 'xstate-signalbox';
import { postgresStore } from 'xstate-signalbox/postgres';
import { fanOutTeam } from '../durability/fan-out-team.js';
import { testSharing } from '../durability/share-between-processes.js';
import { startPostgres } from './postgres-server.js';

const server = await startPostgres();
afterAll(() => server.stop());

const run = { scope: 'acme', runId: 'r', team: 'ops', title: '', createdAt: 1 };
const nothing = { entries: [], events: [] };

async function newPool(options = {}) {
  const pool = new pg.Pool({ connectionString: await server.createDatabase(), ...options });
  pool.on('error', () => {});
  onTestFinished(() => pool.end());
  return pool;
}

testSharing(server.createDatabase);

test('a lease expires by the clock of the server, and is then lost to whoever takes it', async () => {
  const pool = await newPool();
  const { journal } = postgresStore(pool);
  const age = () => pool.query(`UPDATE signalbox_runs SET expires_at = now() - interval '1 second'`);
  const lease = await journal.create(run, nothing);
  await age();
  await journal.append(lease, nothing);
  await expect(journal.acquire(run)).rejects.toMatchObject({ code: 'run-locked' });
  await age();
  await journal.acquire(run);
  await expect(journal.append(lease, nothing)).rejects.toMatchObject({ code: 'run-locked' });
});

test('a store of a newer format is refused', async () => {
  const pool = await newPool();
  await postgresStore(pool).journal.list();
  await pool.query('UPDATE signalbox_format SET version = 99');
  await expect(postgresStore(pool).journal.list()).rejects.toMatchObject({ code: 'unsupported-format' });
});

test("another program's table of the same name is refused, and nothing is created", async () => {
  const pool = await newPool();
  await pool.query('CREATE TABLE signalbox_runs (note text)');
  await expect(postgresStore(pool).journal.list()).rejects.toMatchObject({ code: 'not-a-store' });
  expect((await pool.query(`SELECT FROM pg_tables WHERE schemaname = 'public'`)).rowCount).toBe(1);
});

test('its tables go in the schema of the connection, and a pool of one client is enough', async () => {
  const pool = await newPool({ max: 1, options: '-c search_path=agents' });
  await pool.query('CREATE SCHEMA agents');
  const { journal } = postgresStore(pool);
  const leases = await Promise.all(['a', 'b'].map((runId) => journal.create({ ...run, runId }, nothing)));
  await Promise.all(leases.map((lease) => journal.release(lease).then(() => journal.acquire(lease))));
  expect((await pool.query('SELECT FROM agents.signalbox_runs')).rowCount).toBe(2);
});

test('a store further along the search path is not used', async () => {
  const connectionString = await server.createDatabase();
  const shared = await newPool({ connectionString });
  await shared.query('CREATE SCHEMA acme');
  await postgresStore(shared).journal.create(run, nothing);
  const { journal } = postgresStore(
    await newPool({ connectionString, options: '-c search_path=acme,public' }),
  );
  expect(await journal.list()).toEqual([]);
  await journal.create({ ...run, runId: 'own' }, nothing);
  expect(await postgresStore(shared).journal.list()).toMatchObject([{ runId: 'r' }]);
});

test('it starts and works under a publication of all tables, since each has a primary key', async () => {
  const pool = await newPool();
  await pool.query('CREATE PUBLICATION changes FOR ALL TABLES');
  const store = postgresStore(pool);
  const outcome = await fanOutTeam(store, 1, () => 'x'.repeat(50_000)).run('Reindex', { scope: 'acme' });
  expect(outcome.status).toBe('completed');
  await deleteScope(store, 'acme');
  const { rows } = await pool.query(`SELECT relname FROM pg_stat_user_tables
    WHERE relid NOT IN (SELECT indrelid FROM pg_index WHERE indisprimary)`);
  expect(rows).toEqual([]);
});

test('a restart of the server with 50 runs in flight loses none, and repeats no step', async () => {
  const store = postgresStore(await newPool());
  const started = new Set();
  let steps = 0;
  let finishSteps;
  const serverDown = new Promise((resolve) => {
    finishSteps = resolve;
  });
  const team = fanOutTeam(store, 1, ({ step, runId }) =>
    step('pay', () => {
      started.add(runId);
      steps += 1;
      return serverDown.then(() => runId);
    }),
  );
  const runs = Array.from({ length: 50 }, () => team.run('Reindex', { scope: 'acme' }));
  await expect.poll(() => started.size, { timeout: 30_000 }).toBe(50);
  await server.restart(async () => {
    finishSteps();
    await expect(store.journal.list()).rejects.toMatchObject({ code: 'store-failed', retryable: true });
  });

  for (const { status, runId, results } of await Promise.all(runs)) {
    expect([status, results[0].output]).toEqual(['completed', runId]);
    const entries = await store.journal.readEntries({ scope: 'acme', runId });
    expect(entries.filter(({ type }) => type === 'step')).toHaveLength(1);
  }
  expect(steps).toBe(50);
  expect(await store.journal.search({ status: 'completed', limit: 100 })).toHaveLength(50);
});

test('an error that trying again cannot fix is not retryable', async () => {
  const { journal } = postgresStore(await newPool({ options: '-c search_path=missing' }));
  await expect(journal.list()).rejects.toMatchObject({ code: 'store-failed', retryable: false });
});

test('a poll of 1,000 runs is one query, and so is the list of their commands', async () => {
  const pool = await newPool();
  const { journal, commands } = postgresStore(pool);
  await journal.create({ ...run, runId: '7' }, nothing);
  const runs = Array.from({ length: 1000 }, (_, n) => ({ scope: 'acme', runId: `${n}`, afterSeq: 0 }));
  const query = vi.spyOn(pool, 'query');
  expect(await journal.poll(runs)).toMatchObject([{ runId: '7' }]);
  await commands.list({ runs });
  expect(query).toHaveBeenCalledTimes(2);
});

test('a store fails by name while the server is down, and works again when it is back', async () => {
  const pool = await newPool();
  const [used, unused] = [postgresStore(pool), postgresStore(pool)];
  const lease = await used.journal.create(run, nothing);
  await server.restart(async () => {
    await expect(used.journal.release(lease)).rejects.toMatchObject({ code: 'store-failed' });
    await expect(unused.journal.list()).rejects.toMatchObject({ code: 'store-failed' });
  });
  await expect(unused.journal.acquire(run)).resolves.toMatchObject({ runId: 'r' });
});

test('deleting knowledge empties every table that held it, the index included', async () => {
  const pool = await newPool();
  const { knowledge } = postgresStore(pool);
  const digest = {
    problemStatement: 'Read',
    acceptanceCriteria: [],
    decisions: [],
    handoff: { deliverable: 'Notes' },
  };
  for (const ticket of ['checkout latency', 'onboarding emails']) {
    await knowledge.saveEntries(run, [{ key: 'k', team: 'ops', entry: { ticket, digest } }]);
  }
  await pool.query(
    `INSERT INTO signalbox_vectors SELECT ticket, team, scope, 'model', '' FROM signalbox_entries`,
  );
  const tables = ['tickets', 'entries', 'recall', 'vectors'];
  const counts = () =>
    Promise.all(tables.map(async (name) => (await pool.query(`TABLE signalbox_${name}`)).rowCount));
  expect(await counts()).not.toContain(0);
  await knowledge.delete({ scope: 'acme' });
  expect(await counts()).toEqual([0, 0, 0, 0]);
});

test.each([undefined, server.url, new pg.Client(server.url)])('what is no pool is refused (%#)', (pool) => {
  expect(() => postgresStore(pool)).toThrow(/needs a pool/);
});
