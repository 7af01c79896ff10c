import { memoryStore } from 'xstate-signalbox';

/** A store with only the members and arguments of the first release, as a user's own would have. */
export function firstReleaseStore({ ttlMs } = {}) {
  const { journal, knowledge } = memoryStore();
  const { release, find, list, readEntries, readEvents } = journal;
  const holders = new Map();
  const nameOf = ({ scope, runId }) => JSON.stringify([scope, runId]);
  const renew = (lease) => {
    holders.set(nameOf(lease), { lease, expiresAt: Date.now() + (ttlMs ?? Infinity) });
    return { ...lease, ...(ttlMs && { ttlMs }) };
  };
  const plain = ({ entries, events, status }) => ({ entries, events, status });
  return {
    knowledge,
    journal: {
      ...{ release, find, list, readEntries, readEvents, delete: journal.delete },
      create: (run, first) => journal.create(run, plain(first)).then(renew),
      async acquire(run) {
        const holder = holders.get(nameOf(run));
        if (holder?.expiresAt < Date.now()) await release(holder.lease);
        return renew(await journal.acquire(run));
      },
      append: (lease, batch) => journal.append(lease, plain(batch)).then(() => void renew(lease)),
    },
  };
}
