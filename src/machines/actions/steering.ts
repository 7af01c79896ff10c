import { assertEvent } from 'xstate';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { isOpen } from '../delegations.js';
import { dropForkedRounds } from '../forked-round.js';
import { notify, report } from '../notices.js';
import { tellSpecialists } from './update-delegations.js';

const STEERED = { code: 'steered', message: 'The user corrected the task.' };

/** An output that was written before the correction no longer answers the task. */
export const keepCorrection = enqueueActions(({ context: { assignment, draft, ending }, event, enqueue }) => {
  assertEvent(event, 'correction.stored');
  const { text, commandId } = event;
  const task = { ...assignment.task, corrections: [...assignment.task.corrections, text] };
  const shortfall = ending.shortfall?.code === 'deadline' ? ending.shortfall : undefined;
  enqueue.assign({
    assignment: { ...dropForkedRounds(assignment, draft.forked), task },
    ending: { overBudget: ending.overBudget, shortfall },
  });
  enqueue(report({ type: 'run.steered', text, ...(commandId && { commandId }) }));
});

/** The plan that follows a correction takes the place of the current one, so it costs no round. */
export const refundRound = assign(({ context: { round } }) =>
  round.steered
    ? {}
    : { round: { ...round, steered: true, spentOnRoute: Math.max(0, round.spentOnRoute - 1) } },
);

export const holdCallsForCorrection = enqueueActions(({ enqueue }) =>
  enqueue(notify({ type: 'hold', cause: 'correction', reason: STEERED })),
);

export const releaseCallsAfterCorrection = enqueueActions(({ enqueue }) =>
  enqueue(notify({ type: 'release', cause: 'correction' })),
);

/** Work that the user stopped is marked superseded, so the run can still complete without it. */
export const cancelSteeredWork = enqueueActions((args) => {
  const cancelled = { status: 'cancelled', superseded: true, error: STEERED } as const;
  tellSpecialists(
    args,
    args.context.delegations.map((work) => (isOpen(work) ? { ...work, ...cancelled } : work)),
  );
});
