import { awkwardStrings, type Cases, checkEqual, checkRefused, codeOf } from './store-suite-checks.js';
import { batch, newRun, run } from './store-suite-samples.js';

export const journalCases: Cases = {
  async 'entries and events come back in the order of their appends'({ journal }) {
    const lease = await journal.create(run, batch(1));
    for (let seq = 2; seq < 24; seq += 2) await journal.append(lease, batch(seq, seq + 1));
    const all = batch(...Array.from({ length: 23 }, (_, index) => index + 1));
    checkEqual('entries', await journal.readEntries(run), all.entries);
    checkEqual('events', await journal.readEvents(run), all.events);
  },

  async 'a batch may hold only entries, only events, or nothing'({ journal }) {
    const lease = await journal.create(run, batch());
    await journal.append(lease, { ...batch(1), events: [] });
    await journal.append(lease, batch());
    await journal.append(lease, { ...batch(2), entries: [] });
    checkEqual('entries', await journal.readEntries(run), batch(1).entries);
    checkEqual('events', await journal.readEvents(run), batch(2).events);
  },

  async 'events are read from after a seq, inside a batch and across gaps'({ journal }) {
    await journal.append(await journal.create(run, batch(1, 2, 5)), batch(8, 9));
    checkEqual('after 1', await journal.readEvents(run, 1), batch(2, 5, 8, 9).events);
    checkEqual('after 6', await journal.readEvents(run, 6), batch(8, 9).events);
    checkEqual('after 9', await journal.readEvents(run, 9), []);
  },

  async 'an unknown run is empty, and cannot be acquired'({ journal }) {
    checkEqual('find', await journal.find(run), undefined);
    checkEqual('entries', await journal.readEntries(run), []);
    checkEqual('events', await journal.readEvents(run), []);
    await checkRefused('acquire', journal.acquire(run), 'run-not-found');
    await journal.delete(run);
  },

  async 'a summary follows the status and the last event'({ journal }) {
    const lease = await journal.create(run, batch());
    checkEqual('new', await journal.find(run), { ...run, status: 'running', updatedAt: 1000 });
    await journal.append(lease, { ...batch(1, 2), status: 'waiting' });
    await journal.append(lease, batch());
    checkEqual('waiting', await journal.find(run), { ...run, status: 'waiting', updatedAt: 2002 });
    await journal.append(lease, { ...batch(), status: 'completed' });
    checkEqual('listed', await journal.list(), [{ ...run, status: 'completed', updatedAt: 2002 }]);
  },

  async 'runs are listed newest first, by scope and up to a limit'({ journal }) {
    for (const each of [newRun('b', 'acme', 2), newRun('c', '', 3), newRun('a', 'acme', 1)]) {
      await journal.create(each, batch());
    }
    const ids = async (filter = {}) => (await journal.list(filter)).map(({ runId }) => runId);
    checkEqual('every scope', await ids(), ['c', 'b', 'a']);
    checkEqual('one scope', await ids({ scope: 'acme' }), ['b', 'a']);
    checkEqual('the empty scope', await ids({ scope: '' }), ['c']);
    checkEqual('a limit', await ids({ scope: 'acme', limit: 1 }), ['b']);
  },

  async 'a run id is used once in a scope, even by callers who race'({ journal }) {
    const codes = await Promise.all([1, 2, 3].map(() => codeOf(journal.create(run, batch(1)))));
    checkEqual('creates', codes.sort(), ['no error', 'run-exists', 'run-exists']);
    await journal.create(newRun('r', 'other'), batch(2));
    checkEqual('entries', await journal.readEntries(run), batch(1).entries);
  },

  async 'one caller at a time holds a run, even of callers who race'({ journal }) {
    const lease = await journal.create(run, batch());
    await checkRefused('acquire while leased', journal.acquire(run), 'run-locked');
    await journal.release(lease);
    const codes = await Promise.all([1, 2, 3].map(() => codeOf(journal.acquire(run))));
    checkEqual('acquires', codes.sort(), ['no error', 'run-locked', 'run-locked']);
  },

  async 'an old lease can neither append nor release the new one'({ journal }) {
    const old = await journal.create(run, batch(1));
    await journal.release(old);
    await checkRefused('append after release', journal.append(old, batch(2)), 'run-locked');
    const current = await journal.acquire(run);
    await checkRefused('renewal after takeover', journal.append(old, batch()), 'run-locked');
    await checkRefused(
      'append after takeover',
      journal.append(old, { ...batch(3), status: 'failed' }),
      'run-locked',
    );
    await journal.release(old);
    await journal.append(current, batch(4));
    checkEqual('entries', await journal.readEntries(run), batch(1, 4).entries);
    checkEqual('status', (await journal.find(run))?.status, 'running');
  },

  async 'deleting a run frees its id, and deleting a scope spares the others'({ journal }) {
    for (const each of [newRun('r', 'other'), newRun('s'), run]) {
      await journal.release(await journal.create(each, batch(1)));
    }
    await journal.delete(run);
    checkEqual('runs left', (await journal.list()).length, 2);
    await journal.release(await journal.create(run, batch(2)));
    checkEqual('events of the new run', await journal.readEvents(run), batch(2).events);
    await journal.delete({ scope: 'acme' });
    checkEqual(
      'scopes left',
      (await journal.list()).map(({ scope }) => scope),
      ['other'],
    );
    checkEqual('entries', await journal.readEntries(run), []);
  },

  async 'nothing is deleted while one of the runs is leased'({ journal }) {
    await journal.release(await journal.create(newRun('idle'), batch()));
    await journal.create(run, batch());
    await checkRefused('the run', journal.delete(run), 'run-locked');
    await checkRefused('its scope', journal.delete({ scope: 'acme' }), 'run-locked');
    checkEqual('runs left', (await journal.list()).length, 2);
  },

  async 'any string survives, in values, scopes and ids'({ journal }) {
    const runs = awkwardStrings.flatMap((text) => [
      newRun(text),
      { ...newRun('r', text), team: text, title: text },
    ]);
    for (const each of runs)
      await journal.create(each, { entries: [{ type: each.runId + each.scope }], events: [] });
    for (const each of runs) {
      checkEqual('summary', await journal.find(each), { ...each, status: 'running', updatedAt: 1000 });
      checkEqual('entries', await journal.readEntries(each), [{ type: each.runId + each.scope }]);
    }
  },

  async 'an entry of several megabytes comes back with its keys in order'({ journal }) {
    const entries = [{ type: 'sample', zz: 'é'.repeat(3_000_000), a: 0.1 + 0.2 }];
    await journal.create(run, { entries, events: [] });
    checkEqual('entries', JSON.stringify(await journal.readEntries(run)), JSON.stringify(entries));
  },

  async 'a large value comes back whole in each place where it was written'({ journal }) {
    const text = `\0\ud800${'x'.repeat(50_000)}`;
    const value = { text, rows: [null, { ['__proto__']: text }], parts: [['text', 'key']], value: 1 };
    const entries = [{ type: text, value }];
    const events = batch(1).events.map((each) => ({ ...each, team: text }));
    await journal.append(await journal.create(run, { entries, events: [] }), { entries, events });
    checkEqual('entries', await journal.readEntries(run), [...entries, ...entries]);
    checkEqual('events', await journal.readEvents(run), events);
    if (journal.poll) checkEqual('poll', (await journal.poll([{ ...run, afterSeq: 0 }]))[0]?.events, events);
  },

  async 'changing what the journal returned does not change the journal'({ journal }) {
    await journal.create(run, batch(1));
    for (const entry of await journal.readEntries(run)) entry.type = 'changed';
    for (const each of await journal.readEvents(run)) each.path.push('changed');
    for (const summary of await journal.list()) summary.title = 'changed';
    checkEqual('entries', await journal.readEntries(run), batch(1).entries);
    checkEqual('events', await journal.readEvents(run), batch(1).events);
    checkEqual('title', (await journal.find(run))?.title, run.title);
  },

  async 'payloads, where kept, may precede their run and are deleted with it'({ journal, payloads }) {
    if (!payloads) return;
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    const read = async (key: string, of = run) => {
      const data = await payloads.get(of, key);
      return data && [...data];
    };
    for (const of of [run, run, newRun('s')])
      await payloads.put(of, 'all', new Uint8Array([9, ...bytes]).subarray(1));
    await payloads.put(run, 'none', new Uint8Array());
    await journal.release(await journal.create(run, batch()));
    checkEqual('every byte', await read('all'), bytes);
    checkEqual('no bytes', await read('none'), []);
    checkEqual('in another scope', await read('all', newRun('r', 'other')), undefined);
    await journal.delete(run);
    checkEqual('of the deleted run', await read('all'), undefined);
    checkEqual('of another run', await read('all', newRun('s')), bytes);
    await journal.delete({ scope: 'acme' });
    checkEqual('of the deleted scope', await read('all', newRun('s')), undefined);
  },
};
