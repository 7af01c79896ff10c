import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { deleteScope, readTrace } from 'xstate-signalbox';
import { exportTeam, LARGE_OUTPUT, TICKET } from './export-team.js';
import { OTHER_SCOPE, PAYLOAD, readStore } from './read-store.js';

export const readPacked = (name: string) =>
  gunzipSync(readFileSync(new URL(`fixtures/format-1/packed/${name}.gz`, import.meta.url)));

const completed = (answer: unknown = null) => ({
  status: 'completed',
  output: { scan: LARGE_OUTPUT, ship: { built: LARGE_OUTPUT.length, answer, sent: true } },
});

async function resume(store, runId: string, options = {}) {
  const log = vi.fn();
  const outcome = await exportTeam(store).resume(runId, { scope: 'acme', context: { log }, ...options });
  return { outcome, ran: log.mock.calls.flat() };
}

async function recalledRuns(store, scope: string) {
  const entries = await store.knowledge.recall({ scope, team: 'export', text: TICKET, limit: 20 });
  return [...new Set(entries.map(({ runId }) => runId))].sort();
}

/**
 * The tests of a store that the packed release wrote. `copy` makes a new copy of it, and gives a function that
 * opens that copy. What the release itself read from the store is in the fixture `<kind>.json`.
 */
export function testPackedStore(kind: 'sqlite' | 'postgres', copy) {
  const released = JSON.parse(readPacked(`${kind}.json`).toString());
  const openCopy = async () => (await copy())();

  test('it gives the runs, traces, digests, recall and payloads that the release read, each time it is opened', async () => {
    const open = await copy();
    expect(released.runs).toHaveLength(5);
    expect(await readStore(open())).toMatchObject(released);
    expect(await readStore(open())).toMatchObject(released);
  });

  test.each(['acme', OTHER_SCOPE, undefined])(
    'a finished run in the scope %s gives its outcome, and runs nothing',
    async (scope) => {
      const resumed = await resume(await openCopy(), 'finished', { scope });
      expect(resumed).toMatchObject({ outcome: { ...completed(), usage: { totalTokens: 33 } }, ran: [] });
    },
  );

  test('a crashed run is taken from its expired lease, and runs only the step that was not stored', async () => {
    const open = await copy();
    expect(await resume(open(), 'crashed')).toMatchObject({ outcome: completed(), ran: ['ship/send'] });

    const before = released.runs.find(({ run }) => run.runId === 'crashed').trace.events;
    const { events, outcome } = await readTrace(open(), 'crashed', { scope: 'acme' });
    const seqs = events.map(({ seq }) => seq);
    expect(events.slice(0, before.length)).toMatchObject(before);
    expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b));
    expect(outcome).toMatchObject(completed());
  });

  test('a waiting run still waits, and runs only its last step once it is answered', async () => {
    const open = await copy();
    expect(await resume(open(), 'waiting')).toMatchObject({
      outcome: { status: 'waiting', questions: [{ id: 'q1', text: 'Ship it?', data: { rows: 8000 } }] },
      ran: [],
    });
    expect(await resume(open(), 'waiting', { answers: { q1: 'yes' } })).toMatchObject({
      outcome: { ...completed('yes'), usage: { totalTokens: 33 } },
      ran: ['ship/send'],
    });
  });

  test('a new run recalls the old ones of its scope, and is then recalled beside them', async () => {
    const store = await openCopy();
    const task = { ticket: TICKET, attachments: { ask: false } };
    await exportTeam(store).run(task, { runId: 'new', scope: 'acme', context: { log() {} } });

    const { events, outcome } = await readTrace(store, 'new', { scope: 'acme' });
    expect(outcome).toMatchObject(completed());
    expect(events.find(({ type }) => type === 'knowledge.recalled').entries[0].runId).toBe('finished');
    expect(await recalledRuns(store, 'acme')).toEqual(['finished', 'new']);
    expect(await recalledRuns(store, OTHER_SCOPE)).toEqual(['finished']);
  });

  test('its runs are found by ticket, team, status and end, and take commands', async () => {
    const { journal, commands } = await openCopy();
    const ids = async (filter) =>
      (await journal.search({ scope: 'acme', limit: 10, ...filter })).map(({ runId }) => runId).sort();
    expect(await ids({ text: TICKET.toUpperCase(), team: 'export' })).toEqual([
      'crashed',
      'finished',
      'waiting',
    ]);
    expect(await ids({ text: 'zanzibar' })).toEqual([]);
    expect(await ids({ status: 'waiting' })).toEqual(['waiting']);
    expect(await ids({ stalled: true })).toEqual(['crashed']);
    expect(await ids({ endedBefore: Number.MAX_SAFE_INTEGER })).toEqual(['finished']);
    await commands.add({ scope: 'acme', runId: 'waiting', id: 'c', command: 'cancel' });
    expect(await commands.list({ teams: ['export'] })).toMatchObject([{ runId: 'waiting' }]);
  });

  test('the id of an old run cannot be used again', async () => {
    const run = exportTeam(await openCopy()).run(TICKET, { runId: 'finished', scope: OTHER_SCOPE });
    await expect(run).rejects.toMatchObject({ code: 'run-exists' });
  });

  test('deleting a scope removes its runs, recall and payloads, and leaves the other scopes whole', async () => {
    const store = await openCopy();
    await deleteScope(store, 'acme');
    expect((await store.journal.list()).map(({ scope }) => scope)).toEqual(['', OTHER_SCOPE]);
    expect(await recalledRuns(store, 'acme')).toEqual([]);
    expect(await store.payloads.get(PAYLOAD.run, PAYLOAD.key)).toBeUndefined();
    expect(await recalledRuns(store, OTHER_SCOPE)).toEqual(['finished']);
    expect((await resume(store, 'finished', { scope: OTHER_SCOPE })).outcome).toMatchObject(completed());
  });
}
