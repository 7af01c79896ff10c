import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Name } from './contenders.ts';
import { median } from './median.ts';
import { startProcess } from './start-process.ts';
import type { Timing } from './time-runs.ts';

const BATCH_MS = 150;
/** Code is optimised by how often it has run, so the warm-up is counted in work, the same for all. */
const WARM_UP = { batches: 10, delegationsEach: 1200 };

export interface CpuPlan {
  names: Name[];
  sizes: number[];
  /** Batches of each size that count. */
  rounds: number;
  /** Where each process writes a CPU profile. */
  profiles?: string;
  /** The folder from which the `release` contenders load the package. */
  release?: string;
}

/**
 * The contenders take turns, one batch at a time. Each has a process of its own: in a shared one they would pay
 * for each other's garbage, and a peer's AsyncLocalStorage would slow everyone's promises.
 */
export async function measureCpu({ names, sizes, rounds, profiles, release }: CpuPlan) {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
  const lanes = names.map((name) => {
    const flags = profiles
      ? ['--cpu-prof', `--cpu-prof-dir=${profiles}`, `--cpu-prof-name=${name}.cpuprofile`]
      : [];
    const args = release ? [name, folder, release] : [name, folder];
    // This process's own flags may hold the loader that runs TypeScript.
    const child = startProcess('./time-runs.ts', args, [...process.execArgv, ...flags]);
    return { name, child, ready: child.next() };
  });
  const timings = new Map(names.map((name) => [name, new Map(sizes.map((size) => [size, [] as Timing[]]))]));
  const timingsOf = (name: Name, size: number) => timings.get(name)?.get(size) ?? [];

  try {
    await Promise.all(lanes.map(({ ready }) => ready));
    for (let round = 0; round < WARM_UP.batches + rounds; round++) {
      for (const size of sizes) {
        for (const { name, child } of round % 2 ? lanes.toReversed() : lanes) {
          const last = timingsOf(name, size).at(-1);
          const runs = last && round >= WARM_UP.batches ? BATCH_MS / last.ms : WARM_UP.delegationsEach / size;
          child.send({ size, runs: Math.ceil(runs) });
          timingsOf(name, size).push(await child.next<Timing>());
        }
      }
    }
  } finally {
    await Promise.all(lanes.map(({ child }) => child.stop()));
    rmSync(folder, { recursive: true });
  }

  return {
    ms: (name: Name, size: number) =>
      median(
        timingsOf(name, size)
          .slice(WARM_UP.batches)
          .map(({ ms }) => ms),
      ),
    durability: (name: Name) => timingsOf(name, sizes[0] ?? 0).at(-1)?.durability,
  };
}
