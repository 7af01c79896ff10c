import { assertEvent } from 'xstate';
import { delegationId } from '../../digest/digest.js';
import type { Json } from '../../values/json.js';
import { emptyDraft, emptyRound } from '../coordinator-context.js';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { dropForkedRounds } from '../forked-round.js';
import { report } from '../notices.js';

export const keepRecalled = enqueueActions(({ context, event, enqueue }) => {
  assertEvent(event, 'recall.done');
  if (event.value.length === 0) return;
  enqueue.assign({ notes: { ...context.notes, recalled: event.value } });
  const entries = event.value.map(({ runId, approach, digest }) => ({
    runId,
    approach,
    problemStatement: digest.problemStatement,
  }));
  enqueue(report({ type: 'knowledge.recalled', entries }));
});

export const clearDraft = assign({ draft: emptyDraft });

export const keepPlan = assign(({ context, event }) => {
  assertEvent(event, 'digest.done');
  if (event.value.kind !== 'plan') return {};
  return {
    assignment: dropForkedRounds(context.assignment),
    draft: { ...context.draft, plan: event.value.plan },
  };
});

/** A policy that hangs or cannot be reached has denied the plan. */
export const refusePlan = enqueueActions(({ event, enqueue }) => {
  assertEvent(event, ['digest.done', 'screen.done', 'screen.failed']);
  if (event.type === 'screen.failed') {
    enqueue.raise({ type: 'plan.refused', rejections: [{ code: 'policy', message: event.error.message }] });
  } else if ('rejections' in event.value) {
    const plan = 'plan' in event.value ? event.value.plan : undefined;
    enqueue.raise({ type: 'plan.refused', rejections: event.value.rejections, plan });
  }
});

export const keepRejections = enqueueActions(({ context: { draft, round }, event, enqueue }) => {
  assertEvent(event, 'plan.refused');
  const screened = draft.plan && { delegate: draft.plan.digests.map(({ digest }) => digest) };
  const { rejections, plan = screened as Json | undefined } = event;
  enqueue.assign({ draft: { tries: draft.tries + 1, rejections, refused: plan } });
  enqueue(
    report({ type: 'digest.rejected', rejections, round: draft.forked?.number ?? round.number + 1, plan }),
  );
});

export const acceptPlan = enqueueActions(({ context: { assignment, draft, round }, enqueue }) => {
  if (!draft.plan) return;
  if (draft.plan.attachments) {
    const attachments = { ...assignment.task.attachments, ...draft.plan.attachments };
    enqueue.assign({ assignment: { ...assignment, task: { ...assignment.task, attachments } } });
  }
  const { forked } = draft;
  const number = forked?.number ?? round.number + 1;
  // All the rounds that a fork takes from its origin count as one.
  const spentOnRoute = forked ? 1 : round.spentOnRoute + 1;
  enqueue.assign({ round: { ...emptyRound, number, spentOnRoute, next: draft.plan.next, forked } });
  for (const { digest, substance, thin } of draft.plan.digests) {
    const id = delegationId(digest);
    enqueue(report({ type: 'digest.accepted', id, digest, substance, thin, round: number }));
  }
});
