import { writeFileSync } from 'node:fs';
import { describe, onTestFinished } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { readDeskFixture, testDeskStore } from './open-desk-store.js';
import { readPacked, testPackedStore } from './open-packed-store.js';
import { scratchFile } from './scratch.js';

const copyOf = (bytes: Buffer) => () => {
  const path = scratchFile();
  writeFileSync(path, bytes);
  return () => {
    const store = sqliteStore(path);
    onTestFinished(() => store.close());
    return store;
  };
};

describe('a SQLite file that the packed release wrote', () => {
  testPackedStore('sqlite', copyOf(readPacked('store.sqlite')));
});

describe('a SQLite file of format 2', () => {
  testDeskStore('sqlite', copyOf(readDeskFixture('store.sqlite')));
});
