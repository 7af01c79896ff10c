import * as z from 'zod/mini';
import { requireShape } from './check-shape.js';

/** What a delegation or a run has spent. `cost` is in whatever currency the team reports. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
  cost: number;
}

/** Any part of a usage. The AI SDK's `usage` fits. `totalTokens` defaults to input plus output. */
export type Spending = { [Field in keyof Usage]?: number | undefined };

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    totalTokens: a.totalTokens + b.totalTokens,
    cost: a.cost + b.cost,
  };
}

/** A negative or NaN amount would switch a budget off, so it is refused. */
const amount = z.nullish(z.number().check(z.nonnegative()));
const spendingSchema = z.object({
  inputTokens: amount,
  outputTokens: amount,
  totalTokens: amount,
  cost: amount,
});

export function toUsage(spending: Spending): Usage {
  const given = requireShape(spendingSchema, spending, 'usage for spend()', 'invalid-usage');
  const inputTokens = given.inputTokens ?? 0;
  const outputTokens = given.outputTokens ?? 0;
  const totalTokens = given.totalTokens ?? inputTokens + outputTokens;
  return { inputTokens, outputTokens, totalTokens, cost: given.cost ?? 0 };
}
