import { expect, onTestFinished, test } from 'vitest';
import { listRuns } from 'xstate-signalbox';
import { createScratchStore, fillStore, OLD_RUNS } from '../../bench/scratch-store.js';

test('a third of the old runs of a filled store wait, and a third have stalled', async () => {
  const { store, remove } = await createScratchStore(undefined);
  onTestFinished(remove);
  await fillStore(store, 100);

  expect((await listRuns(store, { status: 'waiting', limit: 100 })).runs).toHaveLength(OLD_RUNS / 3);
  expect((await listRuns(store, { stalled: true, limit: 100 })).runs).toHaveLength(OLD_RUNS / 3);
});
