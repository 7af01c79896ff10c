import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { deleteRun, deleteScope } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { migrations } from '../../src/adapters/sqlite/migrations.js';
import { openStoreFile } from '../../src/adapters/sqlite/open-store-file.js';
import { scratchFile } from '../durability/scratch.js';

const nothing = { entries: [], events: [] };
const newRun = (runId, scope = 'acme') => ({ scope, runId, team: 'ops', title: runId, createdAt: 1 });

function storedEntry(ticket, key = 'k') {
  const handoff = { to: 'reader', deliverable: 'A finding' };
  const digest = {
    problemStatement: 'Read it',
    acceptanceCriteria: [],
    recalledContext: '',
    decisions: [],
    handoff,
  };
  const learnings = { status: 'done', passes: 1, unmet: [], superseded: false };
  const entry = { kind: 'from-plan', runId: 'r', ticket, digest, approach: key, learnings, createdAt: 1 };
  return { key, team: 'ops', entry };
}

/** Every file beside the store but the shared-memory index, which holds no data. */
function filesBeside(path) {
  const names = readdirSync(dirname(path)).filter((name) => !name.endsWith('-shm'));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dirname(path), name), 'latin1')]));
}

function expectRefused(path, code) {
  const before = filesBeside(path);
  expect(() => sqliteStore(path)).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(path) }),
  );
  expect(filesBeside(path)).toEqual(before);
}

test('it creates its folders, and leaves one file when closed', async () => {
  const path = scratchFile('a/b c?#%20/runs.db');
  const store = sqliteStore(path);
  await store.journal.create(newRun('r'), nothing);
  sqliteStore(path).close();
  store.close();
  store.close();
  expect(readdirSync(dirname(path))).toEqual(['runs.db']);
  await expect(store.journal.list()).rejects.toThrow(/is closed/);
  expect(await sqliteStore(path).journal.list()).toHaveLength(1);
});

test('it writes ahead, and syncs at checkpoints', () => {
  const db = openStoreFile(scratchFile());
  expect(db.all('PRAGMA store.journal_mode')).toEqual([{ journal_mode: 'wal' }]);
  expect(db.number('PRAGMA store.synchronous')).toBe(1);
});

test('an empty file becomes a store, and :memory: is one without a file', async () => {
  const path = scratchFile();
  writeFileSync(path, '');
  for (const each of [path, ':memory:']) expect(await sqliteStore(each).journal.list()).toEqual([]);
});

test.each([undefined, '', 7])('%j is no path', (path) => {
  expect(() => sqliteStore(path)).toThrow(expect.objectContaining({ code: 'invalid-options' }));
});

test.each([
  ['one byte', '\n'],
  ['a short text', 'my notes'],
  ['a long text', 'my notes\n'.repeat(2000)],
  ['a false header', 'SQLite format 3\0'.padEnd(8192, 'x')],
])('a file of %s is refused and left as it is', (_, content) => {
  const path = scratchFile();
  writeFileSync(path, content);
  expectRefused(path, 'not-a-store');
});

test('a folder is refused', () => {
  const path = scratchFile();
  mkdirSync(path);
  expect(() => sqliteStore(path)).toThrow(/it is a folder/);
});

test.each([
  'CREATE TABLE runs (id)',
  'PRAGMA user_version = 1; CREATE TABLE notes (text)',
  'PRAGMA journal_mode = WAL; CREATE TABLE notes (text)',
])("another program's database is refused and left as it is: %s", (sql) => {
  const path = scratchFile();
  const database = new Database(path);
  database.exec(sql);
  database.close();
  expectRefused(path, 'not-a-store');
});

test("the log that another program's crash left behind is not folded into its database", () => {
  const [live, path] = [scratchFile(), scratchFile()];
  const database = new Database(live);
  database.exec('PRAGMA journal_mode = WAL; CREATE TABLE notes (text)');
  for (const suffix of ['', '-wal']) copyFileSync(live + suffix, path + suffix);
  database.close();
  expectRefused(path, 'not-a-store');
});

test('a store that was cut short is refused and left as it is', () => {
  const path = scratchFile();
  sqliteStore(path).close();
  writeFileSync(path, readFileSync(path).subarray(0, 10_000));
  expectRefused(path, 'store-failed');
});

test.each([
  ['bytes that are no text', 0xff],
  ['text that is no JSON', 0x22],
])('a record damaged into %s fails by name, and spares other runs', async (_, byte) => {
  const path = scratchFile();
  const store = sqliteStore(path);
  for (const type of ['aardvark', 'zanzibar'])
    await store.journal.create(newRun(type[0]), { entries: [{ type }], events: [] });
  store.close();
  const bytes = readFileSync(path);
  for (let at = 0; at !== -1; at = bytes.indexOf('zanzibar')) if (at > 0) bytes[at] = byte;
  writeFileSync(path, bytes);

  const { journal } = sqliteStore(path);
  await expect(journal.readEntries(newRun('z'))).rejects.toMatchObject({ code: 'store-failed' });
  expect(await journal.readEntries(newRun('a'))).toEqual([{ type: 'aardvark' }]);
});

test('a later release migrates a store with its runs, and this one then refuses it', async () => {
  const path = scratchFile();
  const store = sqliteStore(path);
  await store.journal.create(newRun('r'), nothing);
  store.close();

  const later = openStoreFile(path, [...migrations, 'ALTER TABLE runs ADD COLUMN stars DEFAULT 5']);
  expect(later.all('SELECT run_id, stars FROM runs')).toEqual([{ run_id: 'r', stars: 5 }]);
  later.close();
  expectRefused(path, 'unsupported-format');
});

test('a migration that fails half-way changes nothing', async () => {
  const path = scratchFile();
  sqliteStore(path).close();
  expect(() => openStoreFile(path, [...migrations, 'DROP TABLE runs; DROP TABLE missing'])).toThrow(
    /missing/,
  );
  expect(await sqliteStore(path).journal.list()).toEqual([]);
});

test('a ticket is stored once, however many entries share it', async () => {
  const path = scratchFile();
  const store = sqliteStore(path);
  const ticket = 'checkout latency '.repeat(60_000);
  await store.knowledge.saveEntries(
    newRun('r'),
    [...'abcdefgh'].map((key) => storedEntry(ticket, key)),
  );
  await store.knowledge.saveEntries(newRun('r'), [storedEntry(ticket, 'i')]);
  store.close();
  expect(statSync(path).size).toBeLessThan(1.5 * ticket.length);
});

async function fill({ journal, knowledge, payloads }, run, text) {
  const stored = storedEntry(text);
  await journal.release(
    await journal.create({ ...run, ticket: text }, { entries: [{ type: text }], events: [] }),
  );
  await payloads.put(run, 'k', Buffer.from(text));
  await knowledge.saveDigests(run, [
    { key: 'k', team: 'ops', digest: { ...stored.entry.digest, decisions: [text] } },
  ]);
  await knowledge.saveEntries(run, [stored]);
}

/** The end of a token of the index, which stores only what differs from the token before. */
function tokenOf(path, where) {
  const db = openStoreFile(path);
  const [{ tokens }] = db.all(`SELECT tokens FROM ${where}`);
  db.close();
  return tokens.split(' ')[0].slice(2);
}

function wordsIn(path, words) {
  const bytes = Object.values(filesBeside(path)).join();
  return words.filter((word) => bytes.includes(word));
}

test('a deleted run leaves nothing in the file, its log or the full-text index', async () => {
  const path = scratchFile();
  const store = sqliteStore(path);
  await fill(store, newRun('kept'), 'aardvark');
  await fill(store, newRun('zanzibar'), 'zanzibar '.repeat(3000));
  const tokens = [
    tokenOf(path, "entries WHERE run_id = 'zanzibar'"),
    tokenOf(path, 'run_words WHERE id = 2'),
  ];
  expect(wordsIn(path, ['zanzibar', ...tokens])).toHaveLength(3);

  await store.journal.delete(newRun('zanzibar'));
  await store.knowledge.delete(newRun('zanzibar'));
  expect(wordsIn(path, ['aardvark', 'zanzibar', ...tokens])).toEqual(['aardvark']);
});

test('a deleted scope leaves nothing, even where its rows lay among those of another', async () => {
  const path = scratchFile();
  const store = sqliteStore(path);
  for (let n = 0; n < 600; n++) {
    const scope = n % 3 ? 'zanzibar' : 'aardvark';
    await fill(store, newRun(`${(n * 7919) % 601}`, scope), `${scope} `.repeat(1 + (n % 40)));
  }
  const tokens = [tokenOf(path, "entries WHERE scope = 'zanzibar'"), tokenOf(path, 'run_words WHERE id = 2')];
  await store.journal.delete({ scope: 'zanzibar' });
  await store.knowledge.delete({ scope: 'zanzibar' });
  expect(wordsIn(path, ['aardvark', 'zanzibar', ...tokens])).toEqual(['aardvark']);
  expect(await store.knowledge.recall({ scope: 'aardvark', text: 'aardvark', limit: 3 })).toHaveLength(3);
});

test('the vectors of a run are deleted with it', async () => {
  const path = scratchFile();
  const [store, db] = [sqliteStore(path), openStoreFile(path)];
  for (const runId of ['kept', 'gone']) await fill(store, newRun(runId), 'checkout');
  db.exec("INSERT INTO vectors SELECT ticket, run_id, scope, 'model', x'01' FROM entries");
  await deleteRun(store, 'gone', { scope: 'acme' });
  expect(db.all('SELECT team FROM vectors')).toEqual([{ team: 'kept' }]);
});

test('a deletion forces no checkpoint while another connection has the file, and locks nobody out', async () => {
  const path = scratchFile();
  const store = sqliteStore(path);
  for (const scope of ['first', 'second']) await fill(store, newRun('r', scope), 'checkout');
  await deleteScope(store, 'first');
  expect(statSync(`${path}-wal`).size).toBe(0);

  const other = sqliteStore(path);
  await deleteScope(store, 'second');
  expect(statSync(`${path}-wal`).size).toBeGreaterThan(0);
  await other.journal.create(newRun('later'), nothing);
  expect(await store.journal.list()).toMatchObject([{ runId: 'later' }]);
});

test('a scope is deleted in slices, between which its runs cannot be resumed and new ones are spared', async () => {
  const store = sqliteStore(scratchFile());
  const { journal } = store;
  for (let n = 0; n < 20; n++) await fill(store, newRun(`${n}`), 'checkout');
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 5));
  onTestFinished(() => clock.mockRestore());

  const deleting = journal.delete({ scope: 'acme' });
  const left = await journal.list();
  expect(left.length).toBeGreaterThan(0);
  expect(left.length).toBeLessThan(20);
  await expect(journal.acquire(left[0])).rejects.toMatchObject({ code: 'run-locked' });
  await fill(store, newRun('new'), 'checkout');
  await deleting;
  expect(await journal.list()).toMatchObject([{ runId: 'new' }]);
  expect(await store.payloads.get(newRun('new'), 'k')).toBeDefined();
  expect(await store.payloads.get(newRun('19'), 'k')).toBeUndefined();
});

test('the upgrade to format 2 indexes whole tickets, and gets past a damaged run', async () => {
  const path = scratchFile();
  const old = openStoreFile(path, migrations.slice(0, 1));
  const start = JSON.stringify([{ type: 'start', terms: { task: { ticket: 'The title, then zanzibar' } } }]);
  for (const [id, entries] of [start.slice(0, 20), start].entries()) {
    const run = [id, `${id}`, JSON.stringify(newRun(`${id}`))];
    old.run("INSERT INTO runs VALUES (?, 'acme', ?, ?, 'waiting', 1, NULL, NULL, NULL)", run);
    old.run("INSERT INTO batches (run, events, entries) VALUES (?, '[]', ?)", [id, entries]);
  }
  old.close();
  const { journal } = sqliteStore(path);
  expect(await journal.search({ text: 'zanzibar', limit: 5 })).toMatchObject([{ runId: '1' }]);
  expect(await journal.search({ team: 'ops', limit: 5 })).toHaveLength(2);
});
