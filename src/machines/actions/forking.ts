import { delegationId } from '../../digest/digest.js';
import { withdrawSignals } from '../../signals/admit-signal.js';
import type { RoutedSignal } from '../../signals/signal.js';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { advance, type Delegation, isOpen, toResult } from '../delegations.js';
import { reopenAffected } from '../forked-round.js';
import { notify } from '../notices.js';
import { spawnSpecialist } from './spawn-specialist.js';

/** The next round of the origin stands in for what `digest` would write. */
export const takeForkedRound = assign(({ context: { assignment, draft } }) => {
  const [forked, ...forkedRounds] = assignment.forkedRounds ?? [];
  return { assignment: { ...assignment, forkedRounds }, draft: { ...draft, plan: forked?.plan, forked } };
});

/** Reports the results that a round of a fork begins with. If that is all of them, the round is over. */
export const reportKeptWork = enqueueActions(({ context: { delegations, round }, enqueue }) => {
  if (!round.forked) return;
  for (const work of delegations)
    if (work.round === round.number && !isOpen(work))
      enqueue(notify({ type: 'result', result: toResult(work, delegations) }));
  if (!delegations.some(isOpen)) enqueue.raise({ type: 'round.ended' });
});

/** Starts kept work after all, because redone work has sent it a signal. What it sent in the origin is taken back. */
export const redoAffectedWork = enqueueActions(({ context, enqueue }) => {
  const { round, board, delegations: before } = context;
  const after = reopenAffected(before, round.number, round.deliveries);
  if (after === before) return;
  const reopened = before.filter(({ reused }, index) => reused && !after[index]?.reused);
  const keptWorkOf = (id: string) => reopened.filter((kept) => kept.id === id).map(({ key }) => key);
  const isVoid = ({ from }: RoutedSignal) => keptWorkOf(from).length > 0;
  const deliveries = round.deliveries.filter(({ signal }) => !isVoid(signal));

  // Work that has such a signal in its inbox needs a key that is gone, and so ends stale.
  const markHearer = (work: Delegation, index: number): Delegation => {
    if (work.round !== round.number || before[index]?.reused) return work;
    const heard = round.deliveries.filter(({ recipients }) => recipients.includes(work.id));
    return { ...work, needs: [...work.needs, ...heard.flatMap(({ signal }) => keptWorkOf(signal.from))] };
  };
  const all = advance(after.map(markHearer));
  enqueue.assign({
    delegations: all,
    board: withdrawSignals(board, isVoid),
    round: { ...round, deliveries },
  });

  for (const { digest, config } of round.forked?.plan.digests ?? []) {
    const work = all.findLast(({ id }) => id === delegationId(digest)) as Delegation;
    const replaces = keptWorkOf(work.id);
    if (replaces.length === 0) continue;
    if (!isOpen(work)) {
      enqueue(notify({ type: 'result', result: toResult(work, all) }));
      continue;
    }
    enqueue.assign((args) => {
      spawnSpecialist(args, { work, all, config, replaces });
      return {};
    });
    for (const { signal, recipients } of deliveries)
      if (recipients.includes(work.id)) enqueue.sendTo(work.id, signal);
  }
});
