import type { Budget } from '../../machines/budget.js';
import { type FlagValues, readNumber } from '../command.js';
import { readDuration } from './read-duration.js';

export const budgetFlags = {
  'max-tokens': { value: 'N', help: 'Stop when the run has spent this many tokens' },
  'max-cost': { value: 'N', help: 'Stop when it has spent this much' },
  'max-time': { value: 'TIME', help: 'Stop after this long, such as 500ms, 90s, 5m or 2h' },
  'max-delegations': { value: 'N', help: 'Start no more delegations than this' },
} as const;

/** A field that is `undefined` keeps the team's default. */
export function readBudget(flags: FlagValues<typeof budgetFlags>): Budget {
  return {
    totalTokens: readNumber('max-tokens', flags['max-tokens']),
    cost: readNumber('max-cost', flags['max-cost'], { whole: false }),
    timeMs: flags['max-time'] === undefined ? undefined : readDuration('max-time', flags['max-time']),
    delegations: readNumber('max-delegations', flags['max-delegations']),
  };
}
