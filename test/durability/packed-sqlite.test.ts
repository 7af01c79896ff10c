import { writeFileSync } from 'node:fs';
import { describe, onTestFinished } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { readPacked, testPackedStore } from './open-packed-store.js';
import { scratchFile } from './scratch.js';

describe('a SQLite file that the packed release wrote', () => {
  testPackedStore('sqlite', () => {
    const path = scratchFile();
    writeFileSync(path, readPacked('store.sqlite'));
    return () => {
      const store = sqliteStore(path);
      onTestFinished(() => store.close());
      return store;
    };
  });
});
