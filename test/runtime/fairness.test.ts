import { expect, test, vi } from 'vitest';
import { TICKET, teamOf } from '../teams.js';

test('a timer fires while many quick runs are in progress', async () => {
  const team = teamOf({ a: () => 1 });
  let ended = 0;
  const runs = Array.from({ length: 200 }, () => team.run(TICKET).then(() => ended++));
  const endedAtTimer = await new Promise((resolve) => setTimeout(() => resolve(ended)));
  await Promise.all(runs);

  expect(endedAtTimer).toBeLessThan(100);
});

test('a timer fires between quick runs that follow one another', async () => {
  const team = teamOf({ a: () => 1 });
  const timeout = AbortSignal.timeout(1);
  for (let runs = 0; runs < 2000 && !timeout.aborted; runs++) await team.run(TICKET);

  expect(timeout.aborted).toBe(true);
});

test('a timer can cancel a run of steps that never wait', async () => {
  const controller = new AbortController();
  async function a({ step }) {
    setTimeout(() => controller.abort());
    for (let row = 0; row < 50_000; row++) await step(`row ${row}`, () => row);
  }
  expect((await teamOf({ a }).run(TICKET, { abortSignal: controller.signal })).status).toBe('cancelled');
});

test('more conflicts that block nothing cost no more arbitration, and only their own share of the store', async () => {
  async function measure(conflicts) {
    const arbitrate = vi.fn(() => ({ decision: 'Keep the ledger value' }));
    function a({ send }) {
      for (let row = 0; row < conflicts; row++)
        send({ type: 'signal.conflict', blocking: false, evidence: ['e'], summary: `Row ${row} differs` });
    }
    const team = teamOf({ a }, { arbitrate, routes: { deep: { maxSignals: 20 } } });
    const run = { scope: '', runId: 'r' };
    await team.run(TICKET, { route: 'deep', runId: 'r' });
    const stored = [await team.store.journal.readEntries(run), await team.store.journal.readEvents(run)];
    return { calls: arbitrate.mock.calls.length, bytes: JSON.stringify(stored).length };
  }
  const [few, many] = [await measure(100), await measure(600)];

  expect([few.calls, many.calls]).toEqual([20, 20]);
  expect(many.bytes).toBeLessThan(6 * few.bytes);
});
