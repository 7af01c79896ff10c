import { type ForkedRound, ORIGIN_KEY } from '../../machines/forked-round.js';
import type { ForkConfig } from '../../runtime/core/entry.js';
import { MADE_UP } from '../script/stand-in.js';
import { writeDigest } from '../script/write-digest.js';

/** A fork that keeps the first round of its origin, and redoes the second. */
export function scriptedFork(kept: string, redone: string): ForkConfig {
  const roundOf = (number: number, to: string): ForkedRound => {
    const digest = writeDigest({ to }, { depth: 0, round: number });
    const digests = [{ digest, substance: 1, thin: false, config: { maxRetries: 0, verified: false } }];
    return {
      number,
      plan: { digests, next: 'synthesize', route: 'standard' },
      kept: [],
      deliveries: [],
      decisions: {},
    };
  };
  const result = { key: 'kept/0', id: kept, status: 'done' as const, output: MADE_UP, unmet: [] };
  return {
    of: 'origin',
    rounds: [{ ...roundOf(1, kept), kept: [result] }, roundOf(2, redone)],
    actions: { [ORIGIN_KEY]: [] },
  };
}
