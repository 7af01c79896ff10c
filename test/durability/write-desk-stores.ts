// Writes a SQLite file and a Postgres dump in today's format, with the traces and recordings of their runs:
//   npx tsx test/durability/write-desk-stores.ts FOLDER
// The fixtures of a released format are never written again, so FOLDER must be new.
import { deskTeam, noticeBy, readDeskStore, scope, ticketOf } from './desk-team.js';
import { freezeStores } from './freeze-stores.js';

const folder = process.argv[2];
if (!folder) throw new Error('Name a new folder, such as test/durability/fixtures/format-2.');

async function approve(run) {
  const { questions } = await run.outcome();
  await run.answer(questions[0].id, true);
  await run.outcome();
}

/** To a store, a crash is the end of all writes. This one comes during a model call, and leaves the lease held. */
function crashingTeam(store) {
  let hasCrashed = false;
  const append = (lease, batch) =>
    hasCrashed ? Promise.reject(new Error('crashed')) : store.journal.append(lease, batch);
  return deskTeam({ ...store, journal: { ...store.journal, append, release: async () => {} } }, (work) => {
    hasCrashed ||= work === 'model: refund';
  });
}

await freezeStores(folder, async (store) => {
  const team = deskTeam(store);
  const metadata = { plan: 'pro' };
  await approve(await team.start(ticketOf(1041), { scope, runId: 'finished', thread: 'chat', metadata }));

  const corrected = await team.start(ticketOf(1042), { scope, runId: 'corrected', thread: 'chat' });
  await corrected.outcome();
  await corrected.steer('Sorry, I meant order 1043');
  await approve(corrected);

  const digests = { notice: noticeBy('letter') };
  await (await team.fork('finished', { scope, runId: 'fork', digests })).outcome();
  await team.run(ticketOf(1044), { scope, runId: 'waiting' });
  await crashingTeam(store).run(ticketOf(1045), { scope, runId: 'crashed' });
  return readDeskStore(store);
});
