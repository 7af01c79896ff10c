import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { brief } from '../../test/teams.js';

const SPECIALISTS = 8;

/** The package that is built in `folder`, and a team of it whose specialists return at once. */
export async function loadTeam(folder: string, databaseUrl: string) {
  const manifest = resolve(folder, 'package.json');
  const { exports } = createRequire(manifest)(manifest);
  // Asked for the entries by name, tsx would give this repository's sources in place of either build.
  const [{ createTeam, specialist }, { postgresStore }, { connectTeam, startWorker }] = await Promise.all(
    ['.', './postgres', './temporal'].map(
      (entry) => import(new URL(exports[entry], pathToFileURL(manifest)).href),
    ),
  );
  const pool = new pg.Pool({ connectionString: databaseUrl }).on('error', () => {});
  const delegate = Array.from({ length: SPECIALISTS }, (_none, n) => brief('shard', { id: `shard-${n}` }));
  const team = createTeam({
    name: 'shards',
    store: postgresStore(pool),
    specialists: {
      shard: specialist({ description: 'Does its part', execute: ({ digest }) => digest.handoff.id }),
    },
    coordinator: { digest: () => ({ delegate }) },
  });
  return { team, pool, connectTeam, startWorker };
}
