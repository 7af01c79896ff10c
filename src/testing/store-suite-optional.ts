import type { Journal, NewRun, RunFilter, RunStatus } from '../runtime/store/store.js';
import { awkwardStrings, type Cases, checkEqual, checkRefused } from './store-suite-checks.js';
import { batch, newRun, run } from './store-suite-samples.js';

/** Adds a run that nobody holds. Its last event is at 2000 plus `seq`. */
async function addRun(journal: Journal, added: NewRun, status: RunStatus = 'running', seq = 1) {
  const lease = await journal.create(added, batch());
  await journal.append(lease, { ...batch(seq), status });
  await journal.release(lease);
}

async function checkFound(journal: Journal, filter: Partial<RunFilter>, ids: string) {
  const runs = await journal.search?.({ limit: 10, ...filter });
  checkEqual(`search ${JSON.stringify(filter)}`, runs?.map(({ runId }) => runId).join(''), ids);
}

/** Each case passes at once for a store that lacks the member. */
export const optionalCases: Cases = {
  async 'search, where offered, finds the runs that match every field'({ journal }) {
    if (!journal.search) return;
    await addRun(journal, { ...newRun('a', 'acme', 1), thread: 't' }, 'completed', 1);
    await addRun(journal, { ...newRun('b', '', 2), thread: 't' }, 'waiting');
    await addRun(journal, { ...newRun('c', 'acme', 3), team: 'ops' });
    await journal.create(newRun('d', 'acme', 4), batch());
    // The clock was set back while this run was in progress.
    await addRun(journal, newRun('e', 'acme', 9000), 'failed', 5);
    const expected: [Partial<RunFilter>, string][] = [
      [{}, 'edcba'],
      [{ scope: '' }, 'b'],
      [{ runId: 'c' }, 'c'],
      [{ scope: '', runId: 'c' }, ''],
      [{ team: 'review', limit: 2 }, 'ed'],
      [{ thread: 't' }, 'ba'],
      [{ thread: 't', scope: 'acme' }, 'a'],
      [{ status: 'waiting' }, 'b'],
      [{ status: 'running', scope: 'acme' }, 'dc'],
      [{ stalled: true, limit: 1 }, 'c'],
      [{ stalled: true, team: 'review' }, ''],
      [{ stalled: false }, 'edba'],
      [{ endedBefore: 2005 }, 'a'],
      [{ endedBefore: 2006 }, 'ea'],
      [{ endedBefore: 2006, after: newRun('e', 'acme', 9000) }, 'a'],
    ];
    for (const [filter, ids] of expected) await checkFound(journal, filter, ids);
  },

  async 'search, where offered, pages through runs of the same age'({ journal }) {
    if (!journal.search) return;
    const runs = [
      newRun('z', 'b', 2000),
      newRun('y', 'a'),
      newRun('w', 'b'),
      newRun('x', 'b'),
      newRun('v', 'a', 1),
    ];
    for (const each of runs.toReversed()) await addRun(journal, each);
    for (const [index, after] of runs.entries())
      await checkFound(journal, { after, limit: 2 }, 'zywxv'.slice(index + 1, index + 3));
  },

  async 'search, where offered, reads the whole ticket, and summaries keep metadata and thread'({ journal }) {
    if (!journal.search) return;
    const given = { ...run, thread: 't', metadata: { user: [7, null] } };
    await addRun(journal, { ...given, ticket: `Refund the ${'long '.repeat(9000)}Café order` });
    for (const text of ['CAFÉ refund', 'the', '']) await checkFound(journal, { text }, 'r');
    for (const text of ['refund twice', 'fund', '%', 'refund OR "x*'])
      await checkFound(journal, { text }, '');
    const summary = { ...given, status: 'running', updatedAt: 2001 };
    checkEqual('find', await journal.find(run), summary);
    checkEqual('search', await journal.search({ limit: 1 }), [{ ...summary, stalled: true }]);
    await journal.delete(run);
    await addRun(journal, { ...run, ticket: 'Another' });
    await checkFound(journal, { text: 'refund' }, '');
  },

  async 'a store that offers search lets one turn of a thread run at a time'({ journal }) {
    if (!journal.search) return;
    const turn = (runId: string, scope = 'acme') => ({ ...newRun(runId, scope, 1), thread: 't' });
    await addRun(journal, turn('a'), 'waiting');
    await addRun(journal, turn('b'));
    await addRun(journal, turn('c', 'other'));
    await checkRefused('create in a busy thread', journal.create(turn('d'), batch()), 'thread-busy');
    await checkFound(journal, { scope: 'acme' }, 'ab');
  },

  async 'poll, where offered, gives the status and new events of each run that exists'({ journal }) {
    if (!journal.poll) return;
    await journal.append(await journal.create(run, batch(1, 2)), { ...batch(3), status: 'waiting' });
    await addRun(journal, newRun('s'));
    const cursors = ['r', 's', 'unknown'].map((runId) => ({ scope: 'acme', runId, afterSeq: 1 }));
    const updates = (await journal.poll(cursors)).sort((a, b) => a.runId.localeCompare(b.runId));
    checkEqual('updates', updates, [
      { scope: 'acme', runId: 'r', status: 'waiting', events: batch(2, 3).events },
      { scope: 'acme', runId: 's', status: 'running', events: [] },
    ]);
    checkEqual('no cursors', await journal.poll([]), []);
  },

  async 'an idempotent journal stores a repeated write once'({ journal }) {
    if (!journal.idempotent) return;
    const create = (token: string) => journal.create(run, { ...batch(1), position: 0 }, token);
    const [lease, again] = await Promise.all([create('mine'), create('mine')]);
    checkEqual('the lease', again, lease);
    await checkRefused('another token', create('theirs'), 'run-exists');
    const second = () => journal.append(lease, { ...batch(2, 3), position: 1, status: 'running' });
    await Promise.all([second(), second()]);
    const third = () => journal.append(lease, { ...batch(4), position: 3 });
    await Promise.all([third(), third()]);
    const fourth = () => journal.append(lease, { ...batch(5), position: 4, refuseRepeat: true });
    await fourth();
    await checkRefused('a repeat with refuseRepeat', fourth(), 'run-locked');
    await journal.append(lease, { ...batch(), status: 'waiting' });
    await second();
    checkEqual('entries', await journal.readEntries(run), batch(1, 2, 3, 4, 5).entries);
    checkEqual('events', await journal.readEvents(run), batch(1, 2, 3, 4, 5).events);
    checkEqual('status', (await journal.find(run))?.status, 'waiting');
    await journal.release(lease);
    await checkRefused('a repeat after release', second(), 'run-locked');
  },

  async 'commands, where kept, are listed oldest first until they or their run are removed'(store) {
    const { journal, commands } = store;
    if (!commands) return;
    const other = { ...newRun('s'), team: 'ops' };
    const command = (runId: string, id: string) => ({ scope: 'acme', runId, id, command: { id } });
    const [first, second, third] = [command('r', 'z'), command('s', 'z'), command('r', 'a')];
    await checkRefused('an unknown run', commands.add(first), 'run-not-found');
    for (const each of [run, other]) await addRun(journal, each);
    for (const each of [first, second, third, { ...first, command: 'changed' }]) await commands.add(each);
    checkEqual('by run', await commands.list({ runs: [other, run] }), [first, second, third]);
    checkEqual('by team', await commands.list({ teams: ['ops', 'unknown'] }), [second]);
    checkEqual('in another scope', await commands.list({ runs: [newRun('r', '')] }), []);
    for (const id of ['z', 'unknown']) await commands.remove(run, id);
    await journal.delete(other);
    await addRun(journal, other);
    checkEqual('left', await commands.list({ teams: ['ops', 'review'] }), [third]);
  },

  async 'any string works as a key of search, poll and commands'({ journal, commands }) {
    if (!journal.search || !journal.poll || !commands) return;
    const keysOf = (text: string) => ({ scope: text, runId: text, team: text, thread: text });
    for (const text of awkwardStrings) {
      await addRun(journal, { ...run, ...keysOf(text) });
      await commands.add({ scope: text, runId: text, id: text, command: text });
    }
    for (const text of awkwardStrings) {
      const key = { scope: text, runId: text };
      for (const [field, value] of Object.entries(keysOf(text)))
        await checkFound(journal, { [field]: value }, text);
      checkEqual('poll', await journal.poll([{ ...key, afterSeq: 1 }]), [
        { ...key, status: 'running', events: [] },
      ]);
      for (const filter of [{ runs: [key] }, { teams: [text] }])
        checkEqual('commands', await commands.list(filter), [{ ...key, id: text, command: text }]);
    }
  },
};
