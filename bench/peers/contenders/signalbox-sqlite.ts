import { join } from 'node:path';
import Database from 'libsql';
import * as library from '#signalbox';
import { sqliteStore } from '#signalbox/adapters/sqlite/index';
import type { Contender, Durability, Work } from '../job.ts';
import { signalboxTeam } from './signalbox-team.ts';

export function onSqlite(work: Work, folder: string, scope?: string): Contender {
  // A store hides its connection, so it is caught as the store sets it up.
  const { exec } = Database.prototype;
  let connection: Database.Database | undefined;
  Database.prototype.exec = function (this: Database.Database, sql: string) {
    connection = this;
    return exec.call(this, sql);
  };
  const store = sqliteStore(join(folder, `signalbox-${process.pid}-${work.names.length}.db`));
  Database.prototype.exec = exec;

  const pragma = (name: string) =>
    (connection?.prepare(`PRAGMA store.${name}`).all() as Record<string, unknown>[] | undefined)?.[0]?.[name];
  const durability: Durability = {
    journalMode: String(pragma('journal_mode')),
    synchronous: Number(pragma('synchronous')),
  };
  return { ...signalboxTeam(library, work, { store, scope }), durability: () => durability };
}

/** As the command runs a team: with a scope, so each run also recalls from those before it. */
export const withRecall = (work: Work, folder: string) => onSqlite(work, folder, 'tenant');
