import { onTestFinished } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { scratchFile } from '../durability/scratch.js';
import { describeThreads } from './describe-threads.js';

const serve = async (team) => team;

function onSqlite() {
  const store = sqliteStore(scratchFile());
  onTestFinished(() => store.close());
  return store;
}

describeThreads('on the memory store', { store: memoryStore, serve });
describeThreads('on SQLite', { store: onSqlite, serve });
