import type { EmbeddingModel } from 'ai';
import * as z from 'zod/mini';
import { requireMember } from '../../runtime/store/require-member.js';
import { type Store, WRAP_STORE } from '../../runtime/store/store.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord } from '../../values/json.js';
import { embeddingModelSchema } from './check-embeddings.js';
import { recallByMeaning, type VectorKnowledge } from './recall-by-meaning.js';
import { TicketEmbedder } from './ticket-embedder.js';

const DEFAULT_TIMEOUT_MS = 3000;

/** What `withEmbeddings` takes. */
export interface EmbeddingOptions {
  /** An embedding model of the AI SDK. It is sent the first 2,000 characters of each ticket that has a scope. */
  model: EmbeddingModel;
  /**
   * How long to wait for one call of the model.
   * @default 3000
   */
  timeoutMs?: number;
}

const optionsSchema = z.strictObject({
  model: embeddingModelSchema,
  timeoutMs: z.optional(z.number().check(z.gt(0), z.lt(2 ** 31))),
});

/**
 * The same store, whose recall also finds a ticket that says the same in other words. If the model fails, recall
 * goes by words alone. Throws `unsupported-store` if the store cannot keep vectors.
 *
 * @example
 * const store = withEmbeddings(sqliteStore('runs.db'), { model: openai.embedding('text-embedding-3-small') });
 */
export function withEmbeddings<Given extends Store>(store: Given, options: EmbeddingOptions): Given {
  const { model, timeoutMs = DEFAULT_TIMEOUT_MS } = requireShape(
    optionsSchema,
    options,
    'withEmbeddings options',
    'invalid-options',
  );
  if (!isRecord(store?.knowledge))
    throw new SignalboxError('invalid-options', 'withEmbeddings needs a store, such as memoryStore().');
  for (const name of ['listUnembedded', 'saveVectors', 'recallNearest'] as const)
    requireMember(store.knowledge[name], `knowledge.${name}`, 'withEmbeddings');

  const members = recallByMeaning(store.knowledge as VectorKnowledge, new TicketEmbedder(model, timeoutMs));
  return replaceMembers(store, {
    knowledge: replaceMembers(store.knowledge, members),
    [WRAP_STORE]: (other: Store) => withEmbeddings(other, options),
  });
}

/** A spread would lose the methods of a store that is an instance of a class. */
function replaceMembers<Target extends object>(target: Target, members: object): Target {
  return new Proxy(
    { ...target, ...members },
    {
      has: (copy, key) => key in copy || key in target,
      get(copy, key) {
        const value: unknown = Reflect.get(Object.hasOwn(copy, key) ? copy : target, key);
        return typeof value === 'function' ? value.bind(target) : value;
      },
    },
  );
}
