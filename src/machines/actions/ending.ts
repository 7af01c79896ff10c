import { assertEvent } from 'xstate';
import type { Lesson } from '../../recall/extract-entries.js';
import { conclude } from '../conclude.js';
import { type CoordinatorContext, type Stop, stop } from '../coordinator-context.js';
import { assign, enqueueActions } from '../coordinator-setup.js';
import { describeEscalation } from '../escalation.js';
import { notify } from '../notices.js';

/** The first cause of a stop stands, unless the caller cancels. */
function withStop({ ending }: CoordinatorContext, cause: Stop): Partial<CoordinatorContext> {
  return !ending.stop || cause.status === 'cancelled' ? { ending: { ...ending, stop: cause } } : {};
}

const because = (sentence: string, reason: string | undefined) =>
  reason ? `${sentence}: ${reason}` : `${sentence}.`;

export const noteStop = assign(({ context, event }) => {
  assertEvent(event, 'run.stop');
  return withStop(context, event.stop);
});

/** A run that cannot be stored fails for that reason, whatever else was about to end it. */
export const noteHalt = assign(({ context, event }) => {
  assertEvent(event, 'run.halt');
  return { ending: { ...context.ending, stop: event.stop } };
});

export const noteFailure = assign(({ context, event }) => {
  assertEvent(event, ['digest.failed', 'arbitrate.failed', 'synthesize.failed']);
  return withStop(context, { status: 'failed', reason: event.error });
});

export const noteCannotProceed = assign(({ context, event }) => {
  assertEvent(event, 'digest.done');
  if (event.value.kind !== 'cannot-proceed') return {};
  return withStop(context, stop('blocked', 'cannot-proceed', event.value.message));
});

export const noteNoDigest = assign(({ context }) => {
  const { tries, rejections } = context.draft;
  const code = rejections.every((rejection) => rejection.code === 'policy') ? 'policy' : 'no-digest';
  const last = rejections.slice(0, 4).map((rejection) => `${rejection.code}: ${rejection.message}`);
  return withStop(
    context,
    stop(
      'blocked',
      code,
      `No plan passed the gate in ${tries} ${tries === 1 ? 'try' : 'tries'}. ${last.join(' ')}`,
    ),
  );
});

export const noteEscalationStands = assign(({ context, event }) => {
  assertEvent(event, ['judgeEscalation.done', 'judgeEscalation.failed']);
  const raised = context.notes.escalations.slice(0, 1).map(describeEscalation).join();
  const { verdict, reason } =
    event.type === 'judgeEscalation.done' ? event.value : { verdict: 'deny', reason: event.error.message };
  if (verdict !== 'deny') return withStop(context, stop('blocked', 'escalation', raised));
  return withStop(context, stop('blocked', 'policy', `${raised} (${because('Policy denied it', reason)})`));
});

export const noteRoundsSpent = assign(({ context: { ending, envelope, round } }) => {
  const message = `Another pass was needed, but the ${envelope.route} route's rounds are spent (maxRounds: ${round.spentOnRoute}).`;
  return { ending: { ...ending, shortfall: { code: 'rounds-spent', message } } };
});

export const keepOutput = assign(({ context: { ending }, event }) => {
  assertEvent(event, ['digest.done', 'synthesize.done']);
  if (!('output' in event.value)) return {};
  const { output, needsPolicy } = event.value;
  return { ending: { ...ending, output: { value: output, state: needsPolicy ? 'unjudged' : 'allowed' } } };
});

export const allowOutput = assign(({ context: { ending } }) => ({
  ending: { ...ending, output: { value: ending.output?.value ?? null, state: 'allowed' } },
}));

export const withholdOutput = assign(({ event }) => {
  assertEvent(event, ['judgeOutput.done', 'judgeOutput.failed']);
  const reason = event.type === 'judgeOutput.done' ? event.value.reason : event.error.message;
  return {
    ending: {
      output: { value: null, state: 'denied' },
      stop: stop('blocked', 'policy', because('Policy denied the output', reason)),
    },
  };
});

export const rememberLessons = enqueueActions(({ context: { assignment, delegations }, enqueue }) => {
  // A fork's origin has stored the lessons of the work that is reused.
  const lessons = delegations
    .filter(({ reused }) => !reused)
    .map(({ key, digest, route, status, confidence, unmet, superseded }) => {
      return { key, digest, route, status, confidence, unmet, superseded } as Lesson;
    });
  const { team, task } = assignment;
  enqueue(notify({ type: 'remember', lessons: { team: team.name, ticket: task.ticket, lessons } }));
});

export const keepConclusion = assign(({ context }) => ({
  ending: { ...context.ending, conclusion: conclude(context) },
}));

export const reportConclusion = enqueueActions(({ context, enqueue }) => {
  enqueue(notify({ type: 'conclusion', conclusion: conclude(context) }));
});

export const keepOutcome = assign(({ context, event }) => {
  assertEvent(event, 'run.closed');
  return { ending: { ...context.ending, outcome: event.outcome } };
});
