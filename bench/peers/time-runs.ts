// One contender's process. For each request it does a batch of runs, and answers with the CPU time of one.
import { contenders, type Name } from './contenders.ts';
import { createJob, type Durability } from './job.ts';

export interface Batch {
  size: number;
  runs: number;
}

export interface Timing {
  ms: number;
  durability?: Durability;
}

const [name, folder, release] = process.argv.slice(2) as [Name, string, string?];
const create = await contenders[name](release);
const teams = new Map<number, ReturnType<typeof createTeam>>();

function createTeam(size: number) {
  const job = createJob(size);
  return { job, contender: create(job.work, folder) };
}

async function timeBatch({ size, runs }: Batch): Promise<Timing> {
  const { job, contender } = teams.get(size) ?? createTeam(size);
  teams.set(size, { job, contender });
  const tickets = Array.from({ length: runs }, job.nextTicket);
  const reports = [];

  const start = process.cpuUsage();
  for (const ticket of tickets) reports.push(await contender.run(ticket));
  // Whatever a contender put off until the next turn of the event loop is its cost too.
  await new Promise(setImmediate);
  const { user, system } = process.cpuUsage(start);

  for (const [n, report] of reports.entries()) job.check(tickets[n] as string, report);
  await contender.tidy?.();
  return { ms: (user + system) / 1000 / runs, durability: await contender.durability?.() };
}

process.on('message', async (batch: Batch) => process.send?.(await timeBatch(batch)));
process.on('disconnect', () => process.exit());
process.send?.('ready');
