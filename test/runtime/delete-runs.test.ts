import { describe, expect, test } from 'vitest';
import { deleteRun, deleteScope, memoryStore } from 'xstate-signalbox';
import { JOURNAL_FORMAT } from '../../src/runtime/core/entry.js';
import { firstReleaseStore } from '../durability/first-release-store.js';

const onTemporal = [{ type: 'start', format: JOURNAL_FORMAT, backend: 'temporal' }];

async function addRun({ journal }, runId, entries, status = 'running', createdAt = 2) {
  const run = { scope: 'acme', runId, team: 'ops', title: '', createdAt };
  await journal.release(await journal.create(run, { entries, events: [], status }));
}

describe.each([memoryStore, firstReleaseStore])('%o', (createStore) => {
  test('a run in progress on Temporal is not deleted, although nobody holds its lease', async () => {
    const store = createStore();
    await addRun(store, 'queued', onTemporal, 'running', 1);
    for (let n = 0; n < 150; n++) await addRun(store, `${n}`, [{ type: 'start', format: JOURNAL_FORMAT }]);
    await expect(deleteRun(store, 'queued', { scope: 'acme' })).rejects.toMatchObject({ code: 'run-locked' });
    await expect(deleteScope(store, 'acme')).rejects.toMatchObject({ code: 'run-locked' });
    expect(await store.journal.list()).toHaveLength(151);
  });

  test('a run that waits on Temporal is deleted, and so is one whose journal cannot be read', async () => {
    const store = createStore();
    await addRun(store, 'waiting', onTemporal, 'waiting');
    await addRun(store, 'unreadable', []);
    await deleteScope(store, 'acme');
    expect(await store.journal.list()).toEqual([]);
  });
});
