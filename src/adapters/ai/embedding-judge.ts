import type { EmbeddingModel } from 'ai';
import * as z from 'zod/mini';
import type { Policy, Toolkit } from '../../runtime/functions.js';
import { requireShape } from '../../values/check-shape.js';
import { countDimensions, embeddingModelSchema } from './check-embeddings.js';
import type { Price, PricedModel } from './choose-model.js';
import { addsNoMeaning } from './compare-meaning.js';
import { describeFailure } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import { nameOf } from './model-state.js';
import { payForCall, warnIfUnpriced } from './pay-for-call.js';
import { retryRequest } from './retry-request.js';

/** What `embeddingJudge` takes. */
export interface EmbeddingJudgeOptions {
  /** An embedding model of the AI SDK. It must know the languages of your tickets and digests, and English. */
  model: EmbeddingModel;
  /** Turns tokens into `usage.cost`. Default: none, and cost stays 0. */
  price?: Pick<Price, 'input'>;
}

const optionsSchema = z.strictObject({
  model: embeddingModelSchema,
  price: z.optional(z.object({ input: z.number().check(z.gte(0)) })),
});

const REASON =
  'The digest only says the ticket in other words, and its criteria would fit any task. Add a criterion that can ' +
  'be checked on this result, a fact that you know, or a decision.';

/**
 * A policy that denies a digest which says nothing beyond its ticket and filler, in whatever words. It makes one
 * embedding call for each digest, and denies if that call fails. It allows escalations and outputs without a call.
 *
 * @example
 * createTeam({ ...options, policy: embeddingJudge({ model: openai.embedding('text-embedding-3-small') }) });
 */
export function embeddingJudge(options: EmbeddingJudgeOptions): Policy {
  const { model, price } = requireShape(optionsSchema, options, 'embeddingJudge options', 'invalid-options');
  const priced = { model, price: price && { input: price.input, output: 0 } };

  return async (args) => {
    if (args.type !== 'digest') return { verdict: 'allow' };
    const ticket = [args.task.ticket, ...args.task.corrections].join('\n');
    // The step stores the verdict, because the vectors are large and are not needed again.
    return args.step(
      'judge:embed',
      async () =>
        (await addsNoMeaning(args.digest, ticket, (texts) => embed(texts, priced, args)))
          ? { verdict: 'deny' as const, reason: REASON }
          : { verdict: 'allow' as const },
      { kind: 'model', input: { model: nameOf(model) } },
    );
  };
}

async function embed(values: string[], priced: PricedModel<EmbeddingModel>, toolkit: Toolkit) {
  const { embedMany } = await loadSdk();
  const { abortSignal } = toolkit;
  warnIfUnpriced(toolkit, priced);
  try {
    const send = () => embedMany({ model: priced.model, values, abortSignal, maxRetries: 0 });
    const { embeddings, usage } = await retryRequest([priced], send, abortSignal);
    // The SDK gives NaN if the server reports no usage.
    const inputTokens = usage.tokens || undefined;
    payForCall(toolkit, priced.price, { usage: { inputTokens }, prompt: values, writtenChars: 0 });
    countDimensions(embeddings, values.length);
    return embeddings;
  } catch (error) {
    abortSignal.throwIfAborted();
    throw describeFailure(error);
  }
}
