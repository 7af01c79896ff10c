import { join } from 'node:path';
import type { Work } from '../job.ts';
import { loadBuild } from '../load-build.ts';
import { signalboxTeam } from './signalbox-team.ts';

export async function inMemory(build?: string) {
  const library = await loadBuild(build);
  return (work: Work) => signalboxTeam(library, work);
}

export async function onSqlite(build?: string) {
  const library = await loadBuild(build);
  return (work: Work, folder: string) => {
    const store = library.sqliteStore(join(folder, `${process.pid}-${work.names.length}.db`));
    return signalboxTeam(library, work, { store });
  };
}
