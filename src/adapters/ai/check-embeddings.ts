import type { EmbeddingModel } from 'ai';
import * as z from 'zod/mini';
import { SignalboxError } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

export const embeddingModelSchema = z.custom<EmbeddingModel>(
  (model) =>
    isRecord(model) ? typeof model.doEmbed === 'function' : typeof model === 'string' && model !== '',
  'must be an embedding model of the AI SDK',
);

/** Returns the length of a model's vectors. Throws unless it gave `expected` vectors of that length. */
export function countDimensions(vectors: number[][], expected: number): number {
  const dimensions = vectors[0]?.length;
  const isValid = (vector: number[]) => vector.length === dimensions && vector.every(Number.isFinite);
  if (dimensions && vectors.length === expected && vectors.every(isValid)) return dimensions;
  throw new SignalboxError('invalid-output', 'The model did not give one vector of numbers for each text.');
}
