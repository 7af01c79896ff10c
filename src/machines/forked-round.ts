import type { RoutedSignal } from '../signals/signal.js';
import { type Delegation, sourcesOf, toWaiting } from './delegations.js';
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
  signals: RoutedSignal[];
}

/** A signal for kept work, which has no inbox. */
export interface UnreadSignal {
  recipient: string;
  signal: RoutedSignal;
}

/** The ledger's key for the origin's actions that belong to no kept result. */
export const ORIGIN_KEY = 'origin';

/** The key in a fork of work that has this key in the origin. */
export const keptKey = (key: string): string => `kept${key}`;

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
export function reopenAffected(all: Delegation[], round: number, unread: UnreadSignal[]): Delegation[] {
  const isRedone = (id: string) => all.some((work) => work.round === round && work.id === id && !work.reused);
  const isAffected = (work: Delegation) =>
    sourcesOf(work, all).some(({ reused }) => !reused) ||
    unread.some(({ recipient, signal }) => recipient === work.id && isRedone(signal.from));
  const index = all.findIndex((work) => work.reused && work.round === round && isAffected(work));
  const kept = all[index];
  if (!kept) return all;

  // Only a root team is forked. Work that has already started on the kept output keeps the old key, and so is stale.
  const key = childKey('', index);
  const follow = (work: Delegation) =>
    work.reused || work.status === 'waiting'
      ? { ...work, needs: work.needs.map((need) => (need === kept.key ? key : need)) }
      : work;
  return reopenAffected(all.with(index, toWaiting({ ...kept, key })).map(follow), round, unread);
}
