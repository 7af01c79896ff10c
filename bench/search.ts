// Measures search among 1,000 and 100,000 runs: npx tsx bench/search.ts [URL of a scratch Postgres database]
// Each query has the same few answers in both stores, and they are the oldest runs, which is the worst case.
import type { RunFilter, Store } from '../src/runtime/store/store.js';
import { createScratchStore, fillStore, OLD_RUNS } from './scratch-store.js';

const SIZES = [1_000, 100_000];
const MAX_RATIO = 2;

const search = (filter: Partial<RunFilter>) => (store: Store) =>
  store.journal.search?.({ limit: 20, ...filter });

const queries: Record<string, (store: Store) => Promise<unknown[]> | undefined> = {
  newest: search({}),
  waiting: search({ status: 'waiting' }),
  'stalled, by team': search({ stalled: true, team: 'review' }),
  'by scope': search({ scope: 'old' }),
  'by thread': search({ thread: 'old' }),
  'ended before': search({ endedBefore: OLD_RUNS }),
  'by a rare word': search({ text: 'old' }),
  'commands, by team': (store) => store.commands?.list({ teams: ['review'] }),
};

const median = (times: number[] = []) => times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

const stores = await Promise.all(
  SIZES.map(async (size) => ({ size, ...(await createScratchStore(process.argv[2])) })),
);
try {
  for (const { store, size } of stores) await fillStore(store, size);
  for (const [name, query] of Object.entries(queries)) {
    const times = stores.map((): number[] => []);
    for (let round = 0; round < 101; round++) {
      for (const [index, { store }] of stores.entries()) {
        const start = performance.now();
        const found = await query(store);
        times[index]?.push(performance.now() - start);
        if (found?.length !== 20) throw new Error(`"${name}" found ${found?.length}, and not 20.`);
      }
    }
    const [small, large] = [median(times[0]), median(times[1])];
    console.log(
      `${name.padEnd(18)} ${small.toFixed(2)} ms  ${large.toFixed(2)} ms  ${(large / small).toFixed(2)}x`,
    );
    if (large > MAX_RATIO * small) process.exitCode = 1;
  }
} finally {
  for (const { remove } of stores) await remove();
}
