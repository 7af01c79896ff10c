// A run of 8 specialists on Temporal, today's build against a release: npm run build && npx tsx bench/temporal.ts RELEASE
// RELEASE is a packed file. Both use one Temporal development server and one PostgreSQL on this machine, and take
// turns. Each has a client, two workers and a database of its own.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Client, Connection } from '@temporalio/client';
import { workflowIdOf } from '../src/adapters/temporal/workflow-id.js';
import { startCluster } from '../test/cluster/start-cluster.js';
import { TICKET } from '../test/teams.js';
import { median } from './peers/median.ts';
import { startProcess } from './peers/start-process.ts';
import { loadTeam } from './temporal/load-team.ts';
import { timeAborts } from './temporal/time-aborts.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const WARM_UP_RUNS = 20;
const ALONE = 5;
const MAX_ABORT_MS = 500;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '50' },
    trials: { type: 'string', default: '3' },
    aborts: { type: 'string', default: '20' },
  },
});
const [runs, trials, aborts] = [Number(values.runs), Number(values.trials), Number(values.aborts)];
if (positionals.length !== 1 || ![runs - 1, trials - 1, aborts].every((n) => Number.isInteger(n) && n >= 0)) {
  console.error('Usage: npx tsx bench/temporal.ts PACKED_FILE [--runs 50] [--trials 3] [--aborts 20]');
  process.exit(2);
}

/** Unpacks a release inside this repository, so that both builds use the same Temporal, XState and pg. */
function unpack(packedFile: string): string {
  const cache = join(ROOT, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'release-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  execFileSync('tar', ['-xzf', packedFile, '-C', folder, '--strip-components', '1']);
  return folder;
}

const folders = { release: unpack(positionals[0] as string), today: ROOT };
console.log(
  `${cpus().length} cores (${cpus()[0]?.model}), Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`,
);
const cluster = await startCluster();
const { address } = cluster;
const connection = await Connection.connect({ address });

async function startFleet(name: string, folder: string) {
  const databaseUrl = await cluster.postgres.createDatabase();
  const workers = [0, 1].map(() =>
    startProcess('../temporal/worker.ts', [folder, databaseUrl, address, name], process.execArgv),
  );
  await Promise.all(workers.map((worker) => worker.next()));
  const { team, pool, connectTeam } = await loadTeam(folder, databaseUrl);
  const remote = await connectTeam(team, { address, taskQueue: name });
  async function run(): Promise<string> {
    const { status, runId, results } = await remote.run(TICKET);
    if (status !== 'completed' || results.length !== 8) throw new Error(`A run of ${name} was ${status}.`);
    return runId;
  }
  return {
    name,
    alone: [] as Timed[],
    together: [] as Timed[],
    async time(count: number): Promise<Timed> {
      const start = performance.now();
      const runIds = await Promise.all(Array.from({ length: count }, run));
      return { runIds, ms: performance.now() - start };
    },
    stop: () => Promise.all([remote.close(), pool.end(), ...workers.map((worker) => worker.stop())]),
  };
}

interface Timed {
  runIds: string[];
  ms: number;
}

async function describeHistories(timed: Timed[]): Promise<string> {
  const client = new Client({ connection });
  const histories = [];
  for (const runId of timed.flatMap(({ runIds }) => runIds)) {
    const { events } = await client.workflow.getHandle(workflowIdOf({ scope: '', runId })).fetchHistory();
    histories.push(events ?? []);
  }
  const lengths = histories.map((events) => events.length);
  const activities = histories.map(
    (events) => events.filter((event) => event.activityTaskScheduledEventAttributes).length,
  );
  return `${median(lengths)} events (${Math.min(...lengths)} to ${Math.max(...lengths)}), ${median(activities)} activities`;
}

async function compare(): Promise<void> {
  const fleets = await Promise.all([
    startFleet('release', folders.release),
    startFleet('today', folders.today),
  ]);
  try {
    for (const fleet of fleets) await fleet.time(WARM_UP_RUNS);
    for (let trial = 0; trial < trials; trial++) {
      for (const fleet of trial % 2 ? fleets.toReversed() : fleets) {
        for (let n = 0; n < ALONE; n++) fleet.alone.push(await fleet.time(1));
        fleet.together.push(await fleet.time(runs));
      }
    }
    for (const { name, alone, together } of fleets) {
      const [aloneMs, togetherMs] = [alone, together].map((timed) => median(timed.map(({ ms }) => ms)));
      console.log(`${name}, one run alone: ${Math.round(aloneMs)} ms, ${await describeHistories(alone)}`);
      const rate = ((runs * 1000) / togetherMs).toFixed(1);
      console.log(`${name}, ${runs} at once: ${rate} runs a second, ${await describeHistories(together)}`);
    }
    const [release, today] = fleets;
    const ratios = today.together.map(({ ms }, trial) => release.together[trial].ms / ms);
    const each = ratios.map((ratio) => ratio.toFixed(2)).join(', ');
    console.log(`Runs a second: ${median(ratios).toFixed(2)}× the release (the median of ${each})`);
  } finally {
    await Promise.all(fleets.map((fleet) => fleet.stop()));
  }
}

try {
  await compare();
  if (aborts > 0) {
    const delays = await timeAborts(cluster, aborts);
    console.log(
      `Escalation to abort on the other worker: median ${median(delays)} ms, worst ${Math.max(...delays)} ms`,
    );
    if (median(delays) > MAX_ABORT_MS) process.exitCode = 1;
  }
} finally {
  await connection.close();
  await cluster.stop();
}
