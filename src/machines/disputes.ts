import { gatherConsensus, type Tally, type Vote } from '../signals/gather-consensus.js';
import type { Reading } from '../signals/read-signals.js';
import type { RoutedOf } from '../signals/signal.js';
import type { Conflict } from './outcome.js';

/** A conflict, with what the coordinator needs to know of it between rounds. */
export interface Dispute {
  conflict: Conflict;
  /** For a conflict of positions, the votes behind it. */
  votes?: Vote[];
}

/** A conflict stands until it is decided, or the work that raised it is redone. */
export const stands = ({ decision, superseded }: Conflict): boolean => decision === undefined && !superseded;

export const blocks = (conflict: Conflict): boolean => conflict.blocking && stands(conflict);

export function toDispute(signal: RoutedOf<'signal.conflict'>, votes?: Vote[]): Dispute {
  return { conflict: { ...signal, blocking: signal.blocking !== false }, ...(votes && { votes }) };
}

/**
 * Adds a round's conflicts to those of earlier rounds, and retires the earlier ones whose senders it redid.
 * When only some sides of a disagreement were redone, the others' votes are counted again with the new ones:
 * otherwise redoing one side would settle it, whatever that side then said.
 */
export function settleDisputes(
  earlier: Dispute[],
  round: Reading & { redone: string[] },
  idPrefix: string,
): { disputes: Dispute[]; tallies: Tally[] } {
  const isRedone = ({ from }: { from: string }) => round.redone.includes(from);
  const isRetired = ({ conflict, votes }: Dispute) =>
    stands(conflict) && (votes ?? [conflict]).some(isRedone);
  const carried = earlier
    .filter(isRetired)
    .flatMap(({ votes = [] }) => votes.filter((vote) => !isRedone(vote)));
  const tallies = gatherConsensus([...carried, ...round.votes], idPrefix);
  const disputes = [
    ...earlier.map(
      (dispute): Dispute =>
        isRetired(dispute) ? { conflict: { ...dispute.conflict, superseded: true } } : dispute,
    ),
    ...round.conflicts.map((signal) => toDispute(signal)),
    ...tallies.flatMap(({ conflict, votes }) => (conflict ? [toDispute(conflict, votes)] : [])),
  ];
  return { disputes, tallies };
}
