import { memoryStore } from 'xstate-signalbox';

/** A store with only the members and arguments of the first release, as a user's own would have. */
export function firstReleaseStore({ ttlMs } = {}) {
  const { journal, knowledge } = memoryStore();
  const { release, find, list, readEntries, readEvents } = journal;
  const timed = (lease) => ({ ...lease, ...(ttlMs && { ttlMs }) });
  const plain = ({ entries, events, status }) => ({ entries, events, status });
  return {
    knowledge,
    journal: {
      ...{ release, find, list, readEntries, readEvents, delete: journal.delete },
      create: (run, first) => journal.create(run, plain(first)).then(timed),
      acquire: (run) => journal.acquire(run).then(timed),
      append: (lease, batch) => journal.append(lease, plain(batch)),
    },
  };
}
