import type { Budget } from '../../machines/budget.js';
import { type FlagValues, readNumber, usageError } from '../command.js';

export const budgetFlags = {
  'max-tokens': { value: 'N', help: 'Stop when the run has spent this many tokens' },
  'max-cost': { value: 'N', help: 'Stop when it has spent this much' },
  'max-time': { value: 'TIME', help: 'Stop after this long, such as 500ms, 90s, 5m or 2h' },
  'max-delegations': { value: 'N', help: 'Start no more delegations than this' },
} as const;

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** A field that is `undefined` keeps the team's default. */
export function readBudget(flags: FlagValues<typeof budgetFlags>): Budget {
  return {
    totalTokens: readNumber('max-tokens', flags['max-tokens']),
    cost: readNumber('max-cost', flags['max-cost'], { whole: false }),
    timeMs: flags['max-time'] === undefined ? undefined : readTime(flags['max-time']),
    delegations: readNumber('max-delegations', flags['max-delegations']),
  };
}

/** A bare number is refused, since it could be seconds or milliseconds. */
function readTime(text: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+) ?(ms|s|m|h)$/.exec(text) ?? [];
  const scale = UNITS[unit];
  if (!scale) throw usageError(`--max-time needs a unit, as in 500ms, 90s, 5m or 2h, not "${text}".`);
  return Math.round(Number(amount) * scale);
}
