// Writes a SQLite file and a Postgres dump with a packed release, and what that release reads from each.
// Copy `test` into an empty project of type "module", install the packed file, xstate, pg and tsx there, and run:
//   npx tsx test/durability/write-packed-stores.ts FOLDER
// The fixtures of a released format are never written again, so FOLDER must be new.
import { exportTeam, TICKET } from './export-team.js';
import { freezeStores } from './freeze-stores.js';
import { OTHER_SCOPE, PAYLOAD, readStore } from './read-store.js';

const folder = process.argv[2];
if (!folder) throw new Error('Name a new folder, such as test/durability/fixtures/format-1/packed.');

/** To a store, a crash is the end of all writes. This one comes between two steps, and leaves the lease held. */
function crashing(store) {
  const append = (lease, batch) =>
    batch.entries.some(({ name }) => name === 'ship/send')
      ? Promise.reject(new Error('crashed'))
      : store.journal.append(lease, batch);
  return { ...store, journal: { ...store.journal, append, release: async () => {} } };
}

async function writeRuns(store) {
  const run = (target, runId: string, scope?: string) =>
    exportTeam(target).run(
      { ticket: TICKET, attachments: { ask: runId === 'waiting' } },
      { runId, scope, context: { log() {} } },
    );
  for (const scope of ['acme', OTHER_SCOPE, undefined]) await run(store, 'finished', scope);
  await run(store, 'waiting', 'acme');
  await run(crashing(store), 'crashed', 'acme');
  await store.payloads.put(PAYLOAD.run, PAYLOAD.key, PAYLOAD.data);
  return readStore(store);
}

await freezeStores(folder, writeRuns);
