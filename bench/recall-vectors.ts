// Measures what `withEmbeddings` costs a store of 1,000 and of 100,000 entries, without the model's own time:
// node --expose-gc --import tsx bench/recall-vectors.ts memory|sqlite|POSTGRES_URL
// One scope and one team hold every entry, and each entry has its own ticket, which is the worst case.
import type { EmbeddingModel } from 'ai';
import { memoryStore, type Store } from 'xstate-signalbox';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { storedEntry } from '../src/testing/store-suite-samples.js';
import { median } from './peers/median.ts';
import { createScratchStore } from './scratch-store.js';

const SIZES = [1_000, 100_000];
const DIMENSIONS = 384;
const ENTRIES_PER_RUN = 20;
const QUERIES = 7;

/** "Ticket 12" and "Case 12" get the same random vector. */
function vectorOf(text: string): number[] {
  let seed = Number(text.split(' ')[1]) + 1 || text.length * 1e6;
  return Array.from({ length: DIMENSIONS }, () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return (seed % 2001) - 1000;
  });
}

const model: EmbeddingModel = {
  specificationVersion: 'v3',
  provider: 'bench',
  modelId: 'random',
  maxEmbeddingsPerCall: undefined,
  supportsParallelCalls: false,
  doEmbed: async ({ values }) => ({ embeddings: values.map(vectorOf), warnings: [] }),
};

async function addRun({ knowledge }: Store, first: number) {
  const runId = `run-${first}`;
  const entries = Array.from({ length: ENTRIES_PER_RUN }, (_, n) =>
    storedEntry(runId, `Ticket ${first + n}`, { key: `${n}` }),
  );
  await knowledge.saveEntries({ scope: 'acme', runId }, entries);
}

async function measure({ knowledge }: Store) {
  const [wall, cpu]: [number[], number[]] = [[], []];
  for (let n = 10; n < 10 + QUERIES; n++) {
    const [startedAt, usage] = [performance.now(), process.cpuUsage()];
    const [best] = await knowledge.recall({ scope: 'acme', team: 'ops', text: `Case ${n}`, limit: 5 });
    const { user, system } = process.cpuUsage(usage);
    wall.push(performance.now() - startedAt);
    cpu.push((user + system) / 1000);
    if (best?.ticket !== `Ticket ${n}`) throw new Error(`Ticket ${n} was not found.`);
  }
  return `${median(wall).toFixed(0)} ms, ${median(cpu).toFixed(0)} ms of this process's CPU`;
}

function heldBytes(): number {
  if (!globalThis.gc) throw new Error('Start Node with --expose-gc.');
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const where = process.argv[2] ?? 'sqlite';
const scratch =
  where === 'memory' ? undefined : await createScratchStore(where === 'sqlite' ? undefined : where);
try {
  const plain = scratch?.store ?? memoryStore();
  const store = withEmbeddings(plain, { model, timeoutMs: 60_000 });
  const before = heldBytes();
  let stored = 0;
  for (const size of SIZES) {
    for (; stored < size; stored += ENTRIES_PER_RUN) await addRun(store, stored);
    const [byMeaning, byWords] = [await measure(store), await measure(plain)];
    const held = ((heldBytes() - before) / 2 ** 20).toFixed(0);
    console.log(
      `${size} entries: ${byMeaning}. Words alone: ${byWords}. The process holds ${held} MiB more.`,
    );
  }
} finally {
  await scratch?.remove();
}
