import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LibSQLStore, type SqliteClient } from '@mastra/libsql';
import type { Contender, Work } from '../job.ts';
import { mastra } from './mastra.ts';

export function onLibsql(work: Work, folder: string): Contender {
  const url = pathToFileURL(join(folder, `mastra-${work.names.length}.db`)).href;
  const storage = new LibSQLStore({ id: 'bench', url });
  // The store tunes only a client that it makes itself, so the pragmas are read from that one.
  const { client } = storage as unknown as { client: SqliteClient };
  const pragma = async (name: string) => (await client.execute(`PRAGMA ${name}`)).rows[0]?.[name];
  return {
    ...mastra(work, storage),
    durability: async () => ({
      journalMode: String(await pragma('journal_mode')),
      synchronous: Number(await pragma('synchronous')),
    }),
  };
}
