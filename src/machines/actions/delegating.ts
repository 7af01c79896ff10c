import { assertEvent } from 'xstate';
import { emptyDraft } from '../coordinator-context.js';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { addDelegations, advance, amend, type Delegation, isOpen } from '../delegations.js';
import { describeEscalation } from '../escalation.js';
import { fillKept, reopenAffected } from '../forked-round.js';
import { spawnSpecialist } from './spawn-specialist.js';
import { findOpen, tellSpecialists, updateDelegations } from './update-delegations.js';

export const startSpecialists = assign((args) => {
  const { node, assignment, envelope, round, draft, notes, delegations: before } = args.context;
  const { number, forked } = round;
  const planned = draft.plan?.digests ?? [];
  const setting = {
    key: node.key,
    round: number,
    route: envelope.route,
    attachments: assignment.task.attachments,
  };
  const waiting = addDelegations(before, planned, setting);
  const all = advance(
    forked ? reopenAffected(fillKept(waiting, forked), number, forked.deliveries) : waiting,
  );
  const added = all.slice(before.length);

  for (const [index, { config }] of planned.entries()) {
    const work = added[index] as Delegation;
    const replaces = forked?.kept.filter(({ id }) => id === work.id).map(({ key }) => key);
    if (isOpen(work)) spawnSpecialist(args, { work, all, config, replaces });
  }
  const isRedone = (sender: string) => added.some(({ id, reused }) => id === sender && !reused);
  const resent = forked?.deliveries.map(({ signal }) => signal).filter(({ from }) => !isRedone(from));
  return {
    delegations: all,
    draft: emptyDraft,
    round: { ...round, peers: added.map(({ id }) => id) },
    notes: resent ? { ...notes, early: [...notes.early, ...resent] } : notes,
  };
});

export const keepReturnedOutput = assign(({ context, event }) => {
  assertEvent(event, 'delegation.returned');
  return { delegations: amend(context.delegations, event.key, { output: event.output }) };
});

/** A delegation that the coordinator cancelled already has its result, and only its actor is left to stop. */
export const recordEnd = enqueueActions((args) => {
  const { context, event, enqueue } = args;
  assertEvent(event, 'delegation.ended');
  enqueue.stopChild(event.id);
  const work = findOpen(context, event.key);
  if (!work) return;
  const { status, output, error, unmet = [] } = event.end;
  const confidence = unmet.length > 0 ? 'low' : work.confidence;
  const handoff = work.handoff === undefined && status === 'done' ? output : work.handoff;
  const change = { status, output, error, unmet, confidence, handoff };
  updateDelegations(args, amend(context.delegations, work.key, change), work.key);
});

export const cancelBlockedSender = enqueueActions((args) => {
  const { context, event } = args;
  assertEvent(event, 'blocker.raised');
  const error = { code: 'blocker', message: event.summary };
  updateDelegations(
    args,
    amend(context.delegations, event.key, { status: 'cancelled', confidence: 'blocker', error }),
  );
});

/** Work that has returned and was only being verified is kept, with low confidence. */
export const cancelRunningWork = enqueueActions((args) => {
  const { delegations, ending, notes } = args.context;
  if (!delegations.some(isOpen)) return;
  const error = ending.stop?.reason ?? {
    code: 'interrupted',
    message: notes.escalations.map(describeEscalation).join('; '),
  };
  const cancel = (work: Delegation): Delegation =>
    work.output === undefined
      ? { ...work, status: 'cancelled', error }
      : { ...work, status: 'done', confidence: 'low', handoff: work.output };
  tellSpecialists(
    args,
    delegations.map((work) => (isOpen(work) ? cancel(work) : work)),
  );
});
