import { describe, expect, test } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { commitBatch } from '../../../src/adapters/temporal/worker/commit-batch.js';
import { firstReleaseStore } from '../../durability/first-release-store.js';

const run = { scope: '', runId: 'r1' };
const config = { ...run, team: { name: 'release-check' }, task: { ticket: 'Ship?' } };
const commitOf = (type, position, lease, more = {}) => ({
  lease,
  token: 'workflow-1',
  batch: { entries: [{ type, config }], events: [], position, ...more },
});
const typesIn = async (journal) => (await journal.readEntries(run)).map(({ type }) => type);

describe.each([
  ['an idempotent store', memoryStore],
  ['a store written for the first release', firstReleaseStore],
])('on %s', (_name, createStore) => {
  async function begun() {
    const { journal } = createStore();
    return { journal, ...(await commitBatch(journal, commitOf('start', 0), 1)) };
  }

  test('a retry stores nothing if the first try got through', async () => {
    const { journal, lease } = await begun();
    await commitBatch(journal, commitOf('done', 1, lease), 1);
    const next = await commitBatch(journal, commitOf('done', 1, lease), 2);
    await commitBatch(journal, commitOf('idle', 2, next.lease), 1);

    expect(await typesIn(journal)).toEqual(['start', 'done', 'idle']);
  });

  test('a retry stores the batch if the first try did not, and a first try that comes late adds nothing', async () => {
    const { journal, lease } = await begun();
    await commitBatch(journal, commitOf('done', 1, lease), 2);
    await Promise.allSettled([commitBatch(journal, commitOf('done', 1, lease), 1)]);

    expect(await typesIn(journal)).toEqual(['start', 'done']);
  });

  test("a retried first batch tells its own run from another's", async () => {
    const { journal, lease } = await begun();
    if (!journal.idempotent) await journal.release(lease);

    const other = { ...commitOf('other', 0), token: 'workflow-2' };
    await expect(commitBatch(journal, other, 2)).rejects.toMatchObject({ code: 'run-exists' });
    await commitBatch(journal, commitOf('start', 0), 2);
    expect(await typesIn(journal)).toEqual(['start']);
  });

  async function takeOver(journal, lease) {
    await journal.release(lease);
    const next = await journal.acquire(run);
    await journal.append(next, { entries: [{ type: 'resume' }], events: [] });
    await journal.release(next);
  }

  test('a journal that someone else has added to is lost for good', async () => {
    const { journal, lease } = await begun();
    await takeOver(journal, lease);

    await expect(commitBatch(journal, commitOf('done', 1, lease), 2)).rejects.toMatchObject({
      code: 'run-locked',
      retryable: false,
    });
    expect(await typesIn(journal)).toEqual(['start', 'resume']);
  });

  test('a wait that was stored counts as stored, though another caller has resumed the run since', async () => {
    const { journal, lease } = await begun();
    const wait = commitOf('idle', 1, lease, { status: 'waiting' });
    await commitBatch(journal, wait, 1);
    await takeOver(journal, lease);

    await commitBatch(journal, wait, 2);
    expect(await typesIn(journal)).toEqual(['start', 'idle', 'resume']);
  });
});

describe('after a workflow task that stored batches and was then lost', () => {
  test('another first batch stores nothing, and gets the lease to give back', async () => {
    const { journal } = memoryStore();
    const { lease } = await commitBatch(journal, commitOf('start', 0), 1);

    expect(await commitBatch(journal, commitOf('other', 0), 1)).toEqual({ lease, isBehind: true });
    expect(await typesIn(journal)).toEqual(['start']);
  });

  test('a repeat of a batch is behind if that task went on to end the run', async () => {
    const { journal } = memoryStore();
    const { lease } = await commitBatch(journal, commitOf('start', 0), 1);
    await commitBatch(journal, commitOf('done', 1, lease), 1);
    await commitBatch(journal, commitOf('stop', 2, lease, { status: 'completed' }), 1);
    await journal.release(lease);

    expect(await commitBatch(journal, commitOf('done', 1, lease), 1)).toEqual({ lease, isBehind: true });
  });

  test.each([
    ['still holds the lease', () => {}],
    ['gave the lease back', (journal, lease) => journal.release(lease)],
  ])('another batch at the same position stores nothing, if that task %s', async (_name, end) => {
    const { journal } = memoryStore();
    const { lease } = await commitBatch(journal, commitOf('start', 0), 1);
    await commitBatch(journal, commitOf('done', 1, lease), 1);
    await end(journal, lease);

    expect(await commitBatch(journal, commitOf('stop', 1, lease), 1)).toEqual({ lease, isBehind: true });
    expect(await typesIn(journal)).toEqual(['start', 'done']);
  });
});
