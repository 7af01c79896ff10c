import { homedir } from 'node:os';
import { join } from 'node:path';
import type { EmbeddingModel } from 'ai';

// The ONNX runtime reads this as it loads, so the import comes after it.
process.env.ORT_DISABLE_TELEMETRY = '1';
const { pipeline } = await import('@huggingface/transformers');

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'signalbox', 'models');

/**
 * Loads a sentence-transformers model with ONNX weights from Hugging Face, and runs it in this process on one thread.
 * It needs the packages of this folder, which `npm run install:models` installs.
 */
export async function loadEmbeddingModel(name = 'Xenova/all-MiniLM-L6-v2') {
  const extract = await pipeline('feature-extraction', name, {
    cache_dir: CACHE,
    dtype: 'fp32',
    session_options: { intraOpNumThreads: 1, interOpNumThreads: 1 },
  });
  return {
    specificationVersion: 'v3',
    provider: 'transformers',
    modelId: name,
    maxEmbeddingsPerCall: 32,
    supportsParallelCalls: false,
    async doEmbed({ values, abortSignal }) {
      const embeddings: number[][] = [];
      // One text at a time, because a batch pads every text to the length of its longest.
      for (const value of values) {
        abortSignal?.throwIfAborted();
        const { data } = await extract(value, { pooling: 'mean', normalize: true });
        embeddings.push(Array.from(data));
      }
      return { embeddings, warnings: [] };
    },
  } satisfies EmbeddingModel;
}
