// Measures recall among 1,000 and 100,000 entries: npx tsx bench/recall.ts [URL of a scratch Postgres database]
// One scope and one team hold every entry, which is the worst case.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { postgresStore } from 'xstate-signalbox/postgres';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import type { KnowledgeRepository, StoredEntry } from '../src/recall/knowledge.js';

const SIZES = [1_000, 100_000];
const MAX_RATIO = 5;
const OLDEST = 'Review the release change: zookeeper quorum was lost';

let seed = 1;
const random = () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
};
/** Zipf's law over 20,000 words, as in prose. */
const words = (count: number) =>
  Array.from({ length: count }, () => `w${Math.floor(20_000 ** random())}x`).join(' ');
const newTicket = () => `Review the release change: ${words(10)}`;

const queries: Record<string, () => string> = {
  'a typical ticket': newTicket,
  'words in every entry': () => 'Review the release change',
  'the oldest entry': () => OLDEST,
};

function storedEntry(runId: string, n: number): StoredEntry {
  const handoff = { to: 'reader', deliverable: 'A finding' };
  return {
    key: `${n}`,
    team: 'review',
    entry: {
      kind: 'from-plan',
      runId,
      ticket: n === 0 ? OLDEST : newTicket(),
      digest: {
        problemStatement: words(8),
        acceptanceCriteria: [words(4)],
        recalledContext: '',
        decisions: [],
        handoff,
      },
      approach: 'reader was asked for a finding',
      learnings: { status: 'done', passes: 1, unmet: [], superseded: false },
      createdAt: n,
    },
  };
}

async function fill(knowledge: KnowledgeRepository, size: number) {
  for (let first = 0; first < size; first += 50) {
    const runId = `run-${first}`;
    const entries = Array.from({ length: 50 }, (_, n) => storedEntry(runId, first + n));
    await knowledge.saveEntries({ scope: 'acme', runId }, entries);
  }
}

async function open(url: string | undefined) {
  if (!url) {
    const folder = mkdtempSync(join(tmpdir(), 'signalbox-bench-'));
    const { knowledge, close } = sqliteStore(join(folder, 'runs.db'));
    const remove = async () => {
      close();
      rmSync(folder, { recursive: true });
    };
    return { knowledge, remove };
  }
  const schema = `bench_${randomUUID().slice(0, 8)}`;
  const pool = new pg.Pool({ connectionString: url, options: `-c search_path=${schema}` });
  await pool.query(`CREATE SCHEMA ${schema}`);
  const remove = () => pool.query(`DROP SCHEMA ${schema} CASCADE`).then(() => pool.end());
  return { knowledge: postgresStore(pool).knowledge, remove };
}

const median = (times: number[] = []) => times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
const recall = (knowledge: KnowledgeRepository, text: string) =>
  knowledge.recall({ scope: 'acme', team: 'review', text, limit: 3 });

const stores = await Promise.all(SIZES.map(async (size) => ({ size, ...(await open(process.argv[2])) })));
try {
  for (const { knowledge, size } of stores) {
    await fill(knowledge, size);
    const [best] = await recall(knowledge, OLDEST);
    if (best?.ticket !== OLDEST) throw new Error(`The oldest of ${size} entries was not found.`);
  }
  for (const [name, nextText] of Object.entries(queries)) {
    const times = stores.map((): number[] => []);
    for (let round = 0; round < 101; round++) {
      const text = nextText();
      for (const [index, { knowledge }] of stores.entries()) {
        const start = performance.now();
        await recall(knowledge, text);
        times[index]?.push(performance.now() - start);
      }
    }
    const [small, large] = [median(times[0]), median(times[1])];
    console.log(
      `${name.padEnd(22)} ${small.toFixed(2)} ms  ${large.toFixed(2)} ms  ${(large / small).toFixed(2)}x`,
    );
    if (large > MAX_RATIO * small) process.exitCode = 1;
  }
} finally {
  for (const { remove } of stores) await remove();
}
