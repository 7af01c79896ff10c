import type { Routing } from '../signals/signal.js';
import { type Delegation, sourcesOf, toWaiting } from './delegations.js';
import type { Dispute } from './disputes.js';
import type { PassedPlan } from './effects.js';
import { childKey } from './node.js';

/** A result that a fork takes from its origin. Without `handoff`, finished work hands off its output. */
export type KeptWork = Pick<Delegation, 'key' | 'id' | 'status' | 'unmet'> &
  Partial<Pick<Delegation, 'output' | 'handoff' | 'error' | 'confidence'>>;

/** A round of the origin, as its fork runs it. The plan has passed the gate again. What is not `kept` is redone. */
export interface ForkedRound {
  number: number;
  plan: PassedPlan;
  kept: KeptWork[];
  /** What the kept work and the app sent in that round. It is routed again. */
  deliveries: Delivery[];
  /** What `arbitrate` decided in the origin, by `disputeKey`. */
  decisions: Record<string, string>;
}

/** A signal, and the delegations that it reached. */
export type Delivery = Pick<Routing, 'signal' | 'recipients'>;

/** The ledger's key for the origin's actions that belong to no kept result. */
export const ORIGIN_KEY = 'origin';

/** The key in a fork of work that has this key in the origin. */
export const keptKey = (key: string): string => `kept${key}`;

/** The id in a fork of a signal that has this id in the origin. The fork numbers its own from the start again. */
export const keptId = (id: string): string => `k${id}`;

/** The ids of the signals behind a conflict. They are the same in a fork only if all their senders were kept. */
export const disputeKey = ({ conflict, votes = [] }: Dispute, toId = (id: string) => id): string =>
  (votes.length > 0 ? votes : [conflict])
    .map(({ id }) => toId(id))
    .sort()
    .join();

/** Gives the round's kept delegations their results. */
export function fillKept(all: Delegation[], { number, kept }: ForkedRound): Delegation[] {
  const keptAs = ({ id, round }: Delegation) =>
    round === number ? kept.find((one) => one.id === id) : undefined;
  const keys = new Map(all.map((work) => [work.key, keptAs(work)?.key ?? work.key]));
  return all.map((work): Delegation => {
    const result = keptAs(work);
    const needs = work.needs.map((key) => keys.get(key) ?? key);
    if (!result) return { ...work, needs };
    const { handoff = result.status === 'done' ? result.output : undefined } = result;
    return { ...work, ...result, needs, handoff, reused: true };
  });
}

/**
 * Puts the round's kept work back to waiting if it reads the output of redone work, or is sent a signal by it.
 * A fork's plan foresees what happened in the origin. This covers a signal that only the redone work sends.
 */
export function reopenAffected(all: Delegation[], round: number, deliveries: Delivery[]): Delegation[] {
  const isRedone = (id: string) => all.some((work) => work.round === round && work.id === id && !work.reused);
  const heardFrom = (work: Delegation) =>
    deliveries.flatMap(({ signal, recipients }) =>
      work.round === round && recipients.includes(work.id) ? signal.from : [],
    );
  const isAffected = (work: Delegation) =>
    sourcesOf(work, all).some(({ reused }) => !reused) || heardFrom(work).some(isRedone);
  const index = all.findIndex((work) => work.reused && work.round === round && isAffected(work));
  const kept = all[index];
  if (!kept) return all;

  // Only a root team is forked.
  const key = childKey('', index);
  // Work that has already started on the kept output keeps the old key, and so ends stale.
  const follow = (work: Delegation) =>
    work.reused || work.status === 'waiting'
      ? { ...work, needs: work.needs.map((need) => (need === kept.key ? key : need)) }
      : work;
  return reopenAffected(all.with(index, toWaiting({ ...kept, key })).map(follow), round, deliveries);
}

/** A correction or a new plan ends a fork's use of its origin. Whoever does that work now learns what was done. */
export function dropForkedRounds<
  Assignment extends { earlier: string[]; forkedRounds?: ForkedRound[] | undefined },
>(assignment: Assignment, inProgress?: ForkedRound): Assignment {
  if (!assignment.forkedRounds) return assignment;
  const keys = [inProgress ?? [], assignment.forkedRounds]
    .flat()
    .flatMap(({ kept }) => kept.map(({ key }) => key));
  return { ...assignment, earlier: [...assignment.earlier, ...keys], forkedRounds: undefined };
}
