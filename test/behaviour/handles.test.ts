import { onTestFinished } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { describeRemoteHolder } from '../durability/describe-remote-holder.js';
import { scratchFile } from '../durability/scratch.js';
import { describeForks } from './describe-forks.js';
import { describeHandles } from './describe-handles.js';

const serve = async (team) => team;

describeHandles('on the memory store', { store: memoryStore, reopen: (store) => ({ ...store }), serve });

const files = new WeakMap();
function open(file) {
  const store = sqliteStore(file);
  files.set(store, file);
  onTestFinished(() => store.close());
  return store;
}

describeHandles('on SQLite', {
  store: () => open(scratchFile()),
  reopen: (store) => open(files.get(store)),
  serve,
});

describeRemoteHolder('on SQLite', scratchFile);

describeForks('on the memory store', { store: memoryStore, serve });
describeForks('on SQLite', { store: () => open(scratchFile()), serve });
