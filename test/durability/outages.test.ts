import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { memoryStore, readTrace } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { TICKET, teamOf, tick, untilAborted } from '../teams.js';
import { firstReleaseStore } from './first-release-store.js';
import { scratchFile } from './scratch.js';

const RUN = { runId: 'r', scope: '' };
const LEASE_MS = 15_000;

beforeEach(() => {
  vi.useFakeTimers({
    toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
  });
});
afterEach(() => vi.useRealTimers());

/** Lets fake time pass until `promise` has settled. */
async function settle(promise) {
  let isPending = true;
  const settled = promise.finally(() => {
    isPending = false;
  });
  settled.catch(() => {});
  for (await tick(); isPending; await tick()) await vi.advanceTimersByTimeAsync(100);
  return settled;
}

/** Every call of the store goes through `intercept(send, method, args)`. */
function intercepted(store, intercept) {
  const wrap = (part) =>
    Object.fromEntries(
      Object.entries(part).map(([method, member]) => [
        method,
        typeof member === 'function' ? (...args) => intercept(() => member(...args), method, args) : member,
      ]),
    );
  return { journal: wrap(store.journal), knowledge: wrap(store.knowledge) };
}

const refuse = () => Promise.reject(new Error('connection refused'));
const loseReply = (send) => send().then(() => Promise.reject(new Error('connection reset')));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs a refund through `intercept`, and tells what was done and stored. */
async function refundThrough(store, intercept) {
  const pay = vi.fn(() => 'receipt');
  const team = teamOf({ billing: ({ step }) => step('pay', pay) }, { store: intercepted(store, intercept) });
  const { status, output } = await settle(team.run(TICKET, { runId: 'r' }));
  const { events, digests } = await readTrace(store, 'r');
  return {
    status,
    output,
    payments: pay.mock.calls.length,
    entries: (await store.journal.readEntries(RUN)).map(({ type }) => type),
    events: events.map(({ seq, type }) => `${seq} ${type}`),
    digests: digests.length,
  };
}

describe.each([
  ['the memory store', () => memoryStore()],
  ['SQLite', () => sqliteStore(scratchFile())],
  ['a store written for the first release', () => firstReleaseStore({ ttlMs: LEASE_MS })],
])('on %s', (_, open) => {
  test.each([
    ['is refused', [refuse]],
    ['loses its reply', [loseReply]],
    ['loses its reply as an outage begins', [loseReply, refuse, refuse, refuse]],
    ['is refused, and the next loses its reply', [refuse, loseReply]],
    ['is refused, and the store comes back only briefly', [refuse, null, null, refuse, refuse]],
  ])('a run stores everything once, whichever call %s', async (_, faults) => {
    let calls = 0;
    const expected = await refundThrough(open(), (send) => ++calls && send());
    expect(expected).toMatchObject({ status: 'completed', payments: 1, digests: 1 });

    for (let first = 0; first < calls; first++) {
      let call = 0;
      const actual = await refundThrough(open(), (send) => faults[call++ - first]?.(send) ?? send());
      expect(actual, `from call ${first}`).toEqual(expected);
    }
  });

  test('a run that could not be created says so, and has called nothing', async () => {
    const [store, digest] = [open(), vi.fn()];
    const team = teamOf({}, { digest, store: intercepted(store, refuse) });
    const { status, reason } = await settle(team.run(TICKET));

    expect([status, reason.code]).toEqual(['failed', 'store-failed']);
    expect(reason.message).toMatch(/was not created.*connection refused/);
    expect([digest.mock.calls, await store.journal.list()]).toEqual([[], []]);
  });

  test('a run id that is taken is still refused after a first try has failed', async () => {
    const store = open();
    await settle(teamOf({ a: () => 1 }, { store }).run('The first ticket', { runId: 'r' }));
    const faults = [refuse];
    const team = teamOf(
      { a: () => 2 },
      { store: intercepted(store, (send) => faults.shift()?.() ?? send()) },
    );

    await expect(settle(team.run(TICKET, { runId: 'r' }))).rejects.toMatchObject({ code: 'run-exists' });
  });
});

describe.each([
  ['SQLite', () => sqliteStore(scratchFile())],
  ['a store written for the first release', () => firstReleaseStore({ ttlMs: LEASE_MS })],
])('with a lease that expires, on %s', (_, open) => {
  /** A store that is down between two times from now. */
  function downBetween(store, fromMs, toMs) {
    const [start, refused] = [Date.now(), []];
    const isDown = () => Date.now() - start >= fromMs && Date.now() - start < toMs;
    const intercept = (send, method) => (isDown() ? refused.push(method) && refuse() : send());
    return { store: intercepted(store, intercept), refused };
  }

  test.each([
    ['a renewal', 30_000],
    ['a commit', 4500],
  ])('%s is tried again through an outage of 8 seconds', async (_, workMs) => {
    const { store, refused } = downBetween(open(), 4000, 12_000);
    const work = vi.fn(() => pause(workMs));
    const { status } = await settle(teamOf({ work }, { store }).run(TICKET));

    expect([status, work.mock.calls.length]).toEqual(['completed', 1]);
    expect(refused.length).toBeGreaterThan(5);
  });

  test('an outage that outlasts the lease aborts the work, and the run can be resumed', async () => {
    const real = open();
    const work = vi.fn(() => 'done').mockImplementationOnce(untilAborted);
    const { store } = downBetween(real, 4000, Infinity);
    const { status, reason } = await settle(teamOf({ work }, { store }).run(TICKET, { runId: 'r' }));

    expect([status, reason.code]).toEqual(['failed', 'store-failed']);
    expect(work.mock.calls[0][0].abortSignal.aborted).toBe(true);
    expect((await settle(teamOf({ work }, { store: real }).resume('r'))).output).toEqual({ work: 'done' });
  });

  test('an append that hangs ends its run, and its lease lapses before that', async () => {
    const real = open();
    const pay = vi.fn(() => 'receipt');
    const billing = async ({ step }) => `${await step('pay', pay)} sent`;
    const store = intercepted(real, (send, method, [, batch]) =>
      method === 'append' && JSON.stringify(batch).includes('receipt sent') ? new Promise(() => {}) : send(),
    );
    const stuck = teamOf({ billing }, { store }).run(TICKET, { runId: 'r' });
    await settle(pause(LEASE_MS + 2000));

    expect((await settle(teamOf({ billing }, { store: real }).resume('r'))).status).toBe('completed');
    expect(await settle(stuck)).toMatchObject({
      status: 'failed',
      reason: { code: 'store-failed', message: expect.stringContaining('did not answer') },
    });
    expect(pay).toHaveBeenCalledOnce();
  });

  test.each(['step', 'model'])(
    'a holder that wakes after its run was taken starts no %s call',
    async (kind) => {
      const store = open();
      const pay = vi.fn(() => 'receipt');
      let wake;
      const billing = async ({ step }) => {
        if (!wake)
          await new Promise((resolve) => {
            wake = resolve;
          });
        return step('pay', pay, { kind });
      };
      const frozen = teamOf({ billing }, { store }).run(TICKET, { runId: 'r' });
      await settle(pause(1000));
      // As when a machine sleeps: time passes, and no timer fires.
      vi.setSystemTime(Date.now() + 2 * LEASE_MS);
      expect((await teamOf({ billing }, { store }).resume('r')).status).toBe('completed');
      const stored = await store.journal.readEntries(RUN);
      wake();

      expect(await settle(frozen)).toMatchObject({ status: 'failed', reason: { code: 'run-locked' } });
      expect(pay).toHaveBeenCalledOnce();
      expect(await store.journal.readEntries(RUN)).toEqual(stored);
    },
  );
});
