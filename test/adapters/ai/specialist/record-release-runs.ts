// Records runs that wait inside a model specialist. Copy this file and release-desk.ts into a project that has
// the packed release and `ai` installed, and run there: npx tsx record-release-runs.ts FILE
// The fixtures of a release are never recorded again, so FILE must be new.
import { writeFileSync } from 'node:fs';
import { memoryStore } from 'xstate-signalbox';
import { releaseDesk, releaseRuns } from './release-desk.js';

const store = memoryStore();
for (const [runId, setup] of Object.entries(releaseRuns)) {
  const { team } = releaseDesk(store, setup);
  let { questions } = await team.run('I paid twice.', { runId });
  for (const answer of setup.answers) {
    ({ questions } = await team.resume(runId, { answers: { [questions[0].id]: answer } }));
  }
}

const lines = [];
for (const run of await store.journal.list()) {
  const [entries, events] = [await store.journal.readEntries(run), await store.journal.readEvents(run)];
  lines.push(
    `${JSON.stringify({ run, entries, events, digests: await store.knowledge.listDigests(run) })}\n`,
  );
}
writeFileSync(process.argv[2], lines.join(''), { flag: 'wx' });
