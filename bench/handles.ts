// Measures followers, an idle supervisor and commands: npx tsx bench/handles.ts [URL of a scratch Postgres database]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { listRuns, type Store, supervise } from 'xstate-signalbox';
import { TICKET, teamOf } from '../test/teams.js';
import { heldTeam } from './held-team.js';
import { createScratchStore, fillStore } from './scratch-store.js';

const FOLLOWERS = [10, 1_000];
const SIZES = [1_000, 100_000];
const MAX_RATIO = 2;
const WINDOW_MS = 10_000;
const COMMANDS = 50;
const MAX_COMMAND_MS = 1_000;

const url = process.argv[2];
const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

function report(name: string, figures: string, isMet: boolean) {
  console.log(`${name.padEnd(44)} ${figures}${isMet ? '' : '  MISSED'}`);
  if (!isMet) process.exitCode = 1;
}

/** The same store, which notes how long each call to its journal or its commands takes. */
function timeCalls(store: Store) {
  const calls: { name: string; ms: number }[] = [];
  const timed = <Part extends object>(part: Part) =>
    new Proxy(part, {
      get(target, name) {
        const member = Reflect.get(target, name);
        if (typeof member !== 'function') return member;
        return async (...args: unknown[]) => {
          const start = performance.now();
          const value = await member.apply(target, args);
          calls.push({ name: String(name), ms: performance.now() - start });
          return value;
        };
      },
    });
  const { journal, commands } = store;
  return { calls, store: { ...store, journal: timed(journal), commands: commands && timed(commands) } };
}

/** Each follower has a run of its own, which another process holds. */
async function queriesASecond(shared: Store, runIds: string[]) {
  const { store, calls } = timeCalls(shared);
  const team = heldTeam(store);
  const readers = runIds.map((runId) => team.attach(runId).events()[Symbol.asyncIterator]());
  await Promise.all(readers.map((reader) => reader.next()));
  calls.length = 0;
  await sleep(WINDOW_MS);
  const counted = calls.map(({ ms }) => ms);
  await Promise.all(readers.map((reader) => reader.return?.()));
  return { rate: counted.length / (WINDOW_MS / 1000), ms: median(counted) };
}

async function measureFollowers(store: Store, runIds: string[]) {
  const few = await queriesASecond(store, runIds.slice(0, FOLLOWERS[0]));
  const many = await queriesASecond(store, runIds);
  const figures = [few, many].map(({ rate, ms }) => `${rate.toFixed(1)}/s of ${ms.toFixed(1)} ms`);
  report(`queries, ${FOLLOWERS.join(' and ')} followers`, figures.join('  '), many.rate <= few.rate);
}

/** From the call until it resolves: the holder has stored the command's effect, and the sender has read that. */
async function measureCommands(store: Store, runIds: string[]) {
  const team = heldTeam(store);
  const commands = {
    answer: (runId: string) => team.attach(runId).answer('q1', true),
    steer: (runId: string) => team.attach(runId).steer('Check the replica too.'),
    cancel: (runId: string) => team.attach(runId).cancel(),
  };
  for (const [name, send] of Object.entries(commands)) {
    const times: number[] = [];
    for (const runId of runIds.slice(0, COMMANDS)) {
      // A pause of random length keeps the commands out of step with the holder's polls.
      await sleep(Math.random() * 250);
      const start = performance.now();
      await send(runId);
      times.push(performance.now() - start);
    }
    const worst = Math.max(...times);
    const figures = `${median(times).toFixed(0)} ms  ${worst.toFixed(0)} ms`;
    report(`${name}, ${runIds.length} held runs, median and worst`, figures, worst <= MAX_COMMAND_MS);
  }
}

async function withHeldRuns(length: number, measures: (typeof measureCommands)[]) {
  const { store, location, remove } = await createScratchStore(url);
  const runIds = Array.from({ length }, (_, n) => `run-${n}`);
  const holder = fork(new URL('hold-runs.ts', import.meta.url), [location, TICKET, ...runIds]);
  const exited = once(holder, 'exit');
  try {
    await Promise.race([once(holder, 'message'), exited.then(() => Promise.reject(new Error('No holder.')))]);
    for (const measure of measures) await measure(store, runIds);
  } finally {
    holder.kill();
    await exited;
    await remove();
  }
}

/** The store's time for one sweep: the median of each kind of query that a sweep makes, added up. */
async function idleSupervisorMs(shared: Store) {
  const { store, calls } = timeCalls(shared);
  const supervisor = supervise(teamOf({ reviewer: () => null }, { name: 'review', store }));
  await sleep(2 * WINDOW_MS);
  await supervisor.drain();
  const byName = [...new Set(calls.map(({ name }) => name))];
  return byName.reduce(
    (sum, name) => sum + median(calls.filter((call) => call.name === name).map(({ ms }) => ms)),
    0,
  );
}

async function listWaitingMs(stores: Store[]) {
  const times = stores.map((): number[] => []);
  for (let round = 0; round < 101; round++) {
    for (const [index, store] of stores.entries()) {
      const start = performance.now();
      const { runs } = await listRuns(store, { status: 'waiting' });
      times[index]?.push(performance.now() - start);
      if (runs.length !== 20) throw new Error(`listRuns found ${runs.length} runs, and not 20.`);
    }
  }
  return times.map(median);
}

async function measureGrowth() {
  const scratch = await Promise.all(
    SIZES.map(async (size) => ({ size, ...(await createScratchStore(url)) })),
  );
  const stores = scratch.map(({ store }) => store);
  const compare = (name: string, [small = 0, large = 0]: number[]) =>
    report(
      `${name}, ${SIZES.join(' and ')} runs`,
      `${small.toFixed(2)} ms  ${large.toFixed(2)} ms  ${(large / small).toFixed(2)}x`,
      large <= MAX_RATIO * small,
    );
  try {
    for (const { store, size } of scratch) await fillStore(store, size);
    compare('listRuns of waiting', await listWaitingMs(stores));
    for (const { journal } of stores) {
      // A supervisor is idle only when no run needs it.
      for (const status of ['running', 'waiting'] as const)
        for (const run of (await journal.search?.({ status, limit: 100 })) ?? []) await journal.delete(run);
    }
    // The two take turns, so that both meet the same load on the machine and neither waits for the other.
    const idle = stores.map((store, index) => sleep(250 * index).then(() => idleSupervisorMs(store)));
    compare('idle supervisor', await Promise.all(idle));
  } finally {
    for (const { remove } of scratch) await remove();
  }
}

await withHeldRuns(COMMANDS, [measureCommands]);
await withHeldRuns(Math.max(...FOLLOWERS), [measureFollowers, measureCommands]);
await measureGrowth();
