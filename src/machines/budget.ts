import type { Reason } from '../values/error.js';
import { MAX_DELEGATIONS } from '../values/limits.js';
import type { Usage } from '../values/usage.js';

/** What a run tree may spend. When any limit is reached, nothing more starts and the run ends `partial`. */
export interface Budget {
  totalTokens?: number;
  cost?: number;
  /** All time since the run began, except time spent waiting for a person. */
  timeMs?: number;
  /**
   * How many delegations may start. Those that have started finish.
   * @default 256
   */
  delegations?: number;
}

/** The token or cost limit that `usage` has reached, if any. */
export function findSpentLimit(budget: Budget, usage: Usage): 'totalTokens' | 'cost' | undefined {
  return (['totalTokens', 'cost'] as const).find((limit) => usage[limit] >= (budget[limit] ?? Infinity));
}

export function describeSpentLimit(budget: Budget, limit: keyof Budget): Reason {
  const message =
    budget[limit] === undefined
      ? `The run tree has reached the limit of ${MAX_DELEGATIONS} delegations. Raise budget.delegations to allow more.`
      : `The budget is spent (${limit}: ${budget[limit]}).`;
  return { code: 'budget', message };
}
