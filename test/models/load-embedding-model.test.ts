import { cosineSimilarity, embedMany } from 'ai';
import { expect, test } from 'vitest';
import { loadEmbeddingModel } from './load-embedding-model.js';

test('a trained model puts texts of one meaning closer together than texts of different meanings', async () => {
  const values = ['I was billed twice', 'A duplicate charge on my card', 'Plan a hike in Norway'];

  const { embeddings } = await embedMany({ model: await loadEmbeddingModel(), values });

  const [billed, charge, hike] = embeddings;
  expect(cosineSimilarity(billed, charge)).toBeGreaterThan(cosineSimilarity(billed, hike) + 0.2);
});
