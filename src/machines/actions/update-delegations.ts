import type { CoordinatorContext } from '../coordinator-context.js';
import type { ActionArgs } from '../coordinator-setup.js';
import { advance, type Delegation, inputsOf, isOpen, toResult } from '../delegations.js';
import { notify } from '../notices.js';

export function findOpen({ delegations }: CoordinatorContext, key: string): Delegation | undefined {
  return delegations.find((work) => work.key === key && isOpen(work));
}

/**
 * Applies a change to the delegations, with all that follows from it.
 * `endedKey` is a delegation that has reported its own end, and so need not be cancelled.
 */
export function updateDelegations(args: ActionArgs, changed: Delegation[], endedKey?: string): void {
  const delegations = advance(changed);
  tellSpecialists(args, delegations, endedKey);
  if (!delegations.some(isOpen)) args.enqueue.raise({ type: 'round.ended' });
}

export function tellSpecialists(
  { context, enqueue }: ActionArgs,
  delegations: Delegation[],
  endedKey?: string,
): void {
  enqueue.assign({ delegations });
  for (const [index, work] of delegations.entries()) {
    if (work.status === context.delegations[index]?.status) continue;
    if (work.status === 'working') {
      const inputs = inputsOf(work, delegations, context.assignment.task.attachments);
      enqueue.sendTo(work.id, { type: 'delegation.release', inputs });
      continue;
    }
    if (work.key !== endedKey) enqueue.sendTo(work.id, { type: 'delegation.cancel', reason: work.error });
    enqueue(notify({ type: 'result', result: toResult(work, delegations) }));
  }
}
