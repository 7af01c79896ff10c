import { delegationId } from '../../digest/digest.js';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { advance, isOpen, toResult } from '../delegations.js';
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

/** Starts kept work after all, because redone work has sent it a signal. */
export const redoAffectedWork = enqueueActions(({ context, enqueue }) => {
  const { round, delegations: before } = context;
  const reopened = reopenAffected(before, round.number, round.unread);
  if (reopened === before) return;
  const delegations = advance(reopened);
  enqueue.assign({ delegations });
  for (const [index, work] of delegations.entries()) {
    const kept = before[index];
    const planned = round.forked?.plan.digests.find(({ digest }) => delegationId(digest) === work.id);
    if (!kept?.reused || work.reused || !planned) continue;
    if (!isOpen(work)) {
      enqueue(notify({ type: 'result', result: toResult(work, delegations) }));
      continue;
    }
    enqueue.assign((args) => {
      spawnSpecialist(args, { work, all: delegations, config: planned.config, replaces: [kept.key] });
      return {};
    });
    for (const { recipient, signal } of round.unread)
      if (recipient === work.id) enqueue.sendTo(work.id, signal);
  }
});
