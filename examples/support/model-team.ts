import { type LanguageModel, type ToolExecutionOptions, tool } from 'ai';
import { createTeam, type Store } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist, toolCallInfo } from 'xstate-signalbox/ai';
import { z } from 'zod';
import type { Account } from './shop.js';

const accountOf = (options: Pick<ToolExecutionOptions, 'experimental_context'>) =>
  options.experimental_context as Account;

const listOrders = tool({
  description: "Lists the customer's orders, with status, charges and refunds. Prices are in US cents.",
  inputSchema: z.object({}),
  execute: (_, options) => accountOf(options).orders(),
});

const refund = tool({
  description: 'Refunds one charge of an order, once a manager has approved it.',
  inputSchema: z.object({ orderId: z.int() }),
  needsApproval: true,
  execute: ({ orderId }, options) => accountOf(options).refund(orderId, toolCallInfo(options).idempotencyKey),
});

const findPolicy = tool({
  description: 'Searches the rules on returns, shipping and warranty.',
  inputSchema: z.object({ keywords: z.string() }),
  execute: ({ keywords }, options) => accountOf(options).findPolicy(keywords) ?? 'No rule was found.',
});

/**
 * The same three specialists over the same shop, with a model in place of the keywords. The server gives each run its
 * customer's account. A team file for `signalbox run` passes one as `context`.
 */
export function createModelTeam(model: Exclude<LanguageModel, string>, store?: Store, context?: Account) {
  const instructions =
    'You answer the customers of a small shop, briefly and in plain text. State only what a look-up has shown. If you are unsure, say so.';
  return createTeam({
    name: 'support-with-model',
    store,
    context,
    budget: { totalTokens: 100_000 },
    coordinator: modelCoordinator({ model, instructions, synthesize: 'always' }),
    specialists: {
      orders: modelSpecialist({
        model,
        description: 'Knows what the customer ordered, and where each parcel is',
        tools: { listOrders },
      }),
      billing: modelSpecialist({
        model,
        description: 'Explains charges, reads screenshots, and makes refunds that a manager approves',
        tools: { listOrders, refund },
      }),
      policy: modelSpecialist({
        model,
        description: 'Quotes the rules on returns, shipping and warranty',
        tools: { findPolicy },
      }),
    },
  });
}
