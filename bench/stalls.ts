// The longest stall of the event loop under many runs at once on SQLite, and while their scope is deleted:
//   npm run build && npx tsx bench/stalls.ts [--runs 2000] [--specialists 8] [--release INSTALLED_FOLDER]
// A stall is the CPU time of the whole process between two calls of a 1 ms timer, so other programs do not add to it.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { signalboxTeam } from './peers/contenders/signalbox-team.ts';
import { createJob, type Report } from './peers/job.ts';
import { loadBuild } from './peers/load-build.ts';

const SCOPE = 'tenant';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '2000' },
    specialists: { type: 'string', default: '8' },
    release: { type: 'string' },
  },
});
const [runs, specialists] = [Number(values.runs), Number(values.specialists)];
if (![runs, specialists].every((count) => Number.isInteger(count) && count >= 1) || specialists > 32) {
  console.error('--runs is a whole number from 1, and --specialists is one from 1 to 32.');
  process.exit(2);
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** `start` is the caller's own synchronous loop, so its CPU time is shown apart from the stalls that follow it. */
async function reportStalls<Result>(name: string, start: () => Promise<Result>): Promise<Result> {
  const began = cpuMs();
  let [last, longest] = [began, 0];
  const sample = () => {
    const now = cpuMs();
    longest = Math.max(longest, now - last);
    last = now;
  };
  const timer = setInterval(sample, 1);
  const work = start();
  last = cpuMs();
  const toStart = last - began;
  const result = await work.finally(() => clearInterval(timer));
  sample();
  const ms = (time: number) => `${Math.round(time)} ms`;
  console.log(
    `${name}: longest stall ${ms(longest)} of CPU, after ${ms(toStart)} to start (${ms(last - began)} in all)`,
  );
  return result;
}

const library = await loadBuild(values.release);
const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
const store = library.sqliteStore(join(folder, 'runs.db'));
try {
  const job = createJob(specialists);
  const team = signalboxTeam(library, job.work, { store, scope: SCOPE });
  const tickets = Array.from({ length: runs }, job.nextTicket);

  const reports = await reportStalls(`${runs} runs of ${specialists} specialists at once`, () =>
    Promise.all(tickets.map((ticket) => team.run(ticket))),
  );
  for (const [index, ticket] of tickets.entries()) job.check(ticket, reports[index] as Report);
  assert.equal((await store.journal.list({ scope: SCOPE })).length, runs);

  await reportStalls('deleteScope', () => library.deleteScope(store, SCOPE));
  assert.deepEqual(await store.journal.list({ scope: SCOPE }), []);
} finally {
  store.close();
  rmSync(folder, { recursive: true });
}
