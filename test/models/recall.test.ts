import { expect, test } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { countFound, countUnrelated, storeTickets } from '../../bench/recall-cases.js';
import { loadEmbeddingModel } from './load-embedding-model.js';

test('with a trained model, recall finds most reworded tickets among 1,000, and no more unrelated ones', async () => {
  const plain = memoryStore();
  const { knowledge } = withEmbeddings(plain, { model: await loadEmbeddingModel(), timeoutMs: 60_000 });
  expect(await storeTickets(knowledge)).toBe(1000);

  const reworded = await countFound(knowledge, 'test', 'reworded');
  expect(reworded.found / reworded.of).toBeGreaterThanOrEqual(0.95);
  const otherWords = await countFound(knowledge, 'test', 'otherWords');
  expect(otherWords.found / otherWords.of).toBeGreaterThanOrEqual(0.75);
  expect(await countUnrelated(knowledge)).toEqual(await countUnrelated(plain.knowledge));
});
