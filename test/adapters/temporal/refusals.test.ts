import { expect, test } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { connectTeam, startWorker } from 'xstate-signalbox/temporal';
import { checkHistory } from '../../../src/adapters/temporal/workflow/check-history.js';
import { teamOf } from '../../teams.js';

const sharedStore = () => ({ ...memoryStore(), payloads: {} });
const store = sharedStore();
/** No server has this address, and each refusal comes before any use of it. */
const where = { address: '127.0.0.1:0' };

test.each([connectTeam, startWorker])(
  '%o refuses what cannot hold on Temporal, before it connects',
  async (open) => {
    await expect(open(teamOf({}), where)).rejects.toThrow('A memory store will not do');
    await expect(open(teamOf({}, { store, inspect() {} }), where)).rejects.toThrow('takes no inspect');
    await expect(open(teamOf({}, { store }), { address: '' })).rejects.toThrow('address must not be empty');
    await expect(open(teamOf({}, { store }), { ...where, queue: 'q' })).rejects.toThrow(
      'no field named queue',
    );
    await expect(open({ name: 'forged' }, where)).rejects.toThrow('createTeam');
  },
);

test("a worker's teams need a task queue, one store, and a name each", async () => {
  const team = (name, options = {}) => teamOf({}, { name, store, ...options });
  const queued = { ...where, taskQueue: 'q' };

  await expect(startWorker([], where)).rejects.toThrow('give it a team');
  await expect(startWorker([team('a'), team('b')], where)).rejects.toThrow('need a taskQueue');
  await expect(startWorker([team('a'), team('a')], queued)).rejects.toThrow('two teams are named "a"');
  await expect(startWorker([team('a'), team('b', { store: sharedStore() })], queued)).rejects.toThrow(
    'another store',
  );
});

test.each([
  [{ events: 10 }, '10 history events'],
  [{ megabytes: 2.5 }, '2 MB of history'],
  [{ signals: 5 }, '5 messages from workers'],
])('a history with %o is refused by the name of its limit', (over, name) => {
  const limits = { events: 10, megabytes: 2, signals: 5 };
  const within = { events: 9, megabytes: 1.9, signals: 4 };

  expect(checkHistory(within, limits)).toBeUndefined();
  expect(checkHistory({ ...within, ...over }, limits).message).toContain(name);
});
