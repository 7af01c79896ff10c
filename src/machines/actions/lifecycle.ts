import { assertEvent } from 'xstate';
import { describeSpentLimit, findSpentLimit } from '../budget.js';
import { gatherFindings } from '../conclude.js';
import { stop } from '../coordinator-context.js';
import { type ActionArgs, assign, enqueueActions } from '../coordinator-setup.js';
import { notify } from '../notices.js';

export const takeAssignment = assign(({ event }) => {
  assertEvent(event, 'run.begin');
  return { assignment: event.assignment };
});

/** What the app sends is stored in the journal before it takes effect. */
export const submitToJournal = enqueueActions(({ event, enqueue }) =>
  enqueue(notify({ type: 'submit', event })),
);

export const emitEvents = enqueueActions(({ event, enqueue }) => {
  assertEvent(event, 'run.published');
  enqueue.assign({ published: event.state });
  for (const published of event.events) enqueue.emit(published);
});

/** The caller's mistake becomes the actor's error, which a parent machine hears in `onError`. */
export function throwRefusal({ event }: Pick<ActionArgs, 'event'>): void {
  assertEvent(event, 'run.refused');
  throw event.error;
}

export const holdCallsForBudget = enqueueActions(({ context, event, enqueue }) => {
  assertEvent(event, 'budget.updated');
  const reason = describeSpentLimit(event.budget, findSpentLimit(event.budget, event.usage) ?? 'cost');
  enqueue.assign({ ending: { ...context.ending, overBudget: reason } });
  enqueue(notify({ type: 'hold', cause: 'budget', reason }));
});

/** `resume` has raised the budget. */
export const releaseCalls = enqueueActions(({ context, enqueue }) => {
  enqueue.assign({ ending: { ...context.ending, overBudget: undefined } });
  enqueue(notify({ type: 'release', cause: 'budget' }));
});

export const stopForBudget = enqueueActions(({ context, event, enqueue }) => {
  assertEvent(event, ['run.idle', 'budget.timeUp']);
  const limit = event.type === 'budget.timeUp' ? 'timeMs' : 'delegations';
  const reason = context.ending.overBudget ?? describeSpentLimit(event.budget, limit);
  enqueue.raise({ type: 'run.stop', stop: { status: 'partial', reason } });
});

/** The production charts never come to this. A guard that `provide` has replaced can. */
export const stopAsStuck = enqueueActions(({ enqueue }) => {
  const message = 'The machine came to rest with nothing left to wait for.';
  enqueue.raise({ type: 'run.stop', stop: stop('failed', 'stalled', message) });
});

export const reportWaiting = enqueueActions(({ context, event, enqueue }) => {
  assertEvent(event, 'run.idle');
  const conclusion = { ...gatherFindings(context), status: 'waiting', questions: event.questions } as const;
  enqueue(notify({ type: 'conclusion', conclusion }));
});
