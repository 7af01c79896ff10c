import { arbitratesEveryConflict } from '../routes/envelope.js';
import { isDeeper, moveToward, type Route } from '../routes/route.js';
import { findSpentLimit } from './budget.js';
import { allFailed } from './conclude.js';
import type { CoordinatorContext } from './coordinator-context.js';
import type { CoordinatorEvent } from './coordinator-events.js';
import { blocks, stands } from './disputes.js';
import type { Draft } from './effects.js';
import { isCritical } from './escalation.js';
import { isRoot } from './node.js';
import { hasChange } from './version.js';

interface Args {
  context: CoordinatorContext;
  event: CoordinatorEvent;
}

export const MAX_TRIES = 3;

/** The index of the next conflict that this round has to arbitrate, or -1. Conflicts go in the order they were raised. */
export function nextToArbitrate({ notes, round, envelope, assignment }: CoordinatorContext): number {
  const isPastCap =
    hasChange(assignment.version, 'arbitrationIsCapped') && round.minorConflicts >= envelope.maxSignals;
  const takesMinor = arbitratesEveryConflict(envelope.route) && !isPastCap;
  for (let index = round.arbitrated + 1; index < notes.disputes.length; index++) {
    const conflict = notes.disputes[index]?.conflict;
    if (conflict && stands(conflict) && (conflict.blocking || takesMinor)) return index;
  }
  return -1;
}

const drafted = (kind: Draft['kind'], { event }: Args) =>
  event.type === 'digest.done' && event.value.kind === kind;
const needsPolicy = ({ event }: Args) =>
  'value' in event && (event.value as { needsPolicy?: boolean }).needsPolicy === true;
const canDeepen = ({ context }: Args) => isDeeper(context.assignment.maxRoute, context.envelope.route);
const mayDeepenThisRound = (args: Args) => canDeepen(args) && !args.context.round.deepened;

/** Among the work of the last round. For a fork that is all the work that it has redone. */
const hasConfidence = (level: string, { context: { delegations, round } }: Args) =>
  delegations.some(
    (work) =>
      work.confidence === level &&
      (round.forked ? !work.reused && !work.superseded : work.round === round.number),
  );

const isObstructed = (args: Args) =>
  hasConfidence('blocker', args) || args.context.notes.disputes.some(({ conflict }) => blocks(conflict));

/** The coordinator's conditions. Each is a pure function of its context and the event. */
export const guards = {
  isNested: ({ context }: Args) => !isRoot(context.node),
  startsOn: ({ event }: Args, { route }: { route: Route }) =>
    event.type === 'route.start' && event.route === route,
  planAsksFor: ({ context: { draft, envelope, assignment } }: Args, { route }: { route: Route }) =>
    moveToward(draft.plan?.route ?? 'fast', envelope.route, assignment.maxRoute) === route,

  isOverBudget: ({ event }: Args) =>
    event.type === 'budget.updated' && findSpentLimit(event.budget, event.usage) !== undefined,
  isWithinBudget: ({ event }: Args) =>
    event.type === 'budget.updated' && findSpentLimit(event.budget, event.usage) === undefined,
  isOutOfDelegations: ({ event }: Args) => event.type === 'run.idle' && event.outOfDelegations,
  hasOpenQuestion: ({ event }: Args) => event.type === 'run.idle' && event.questions.length > 0,
  waitIsStored: ({ event }: Args) => event.type === 'run.published' && event.state.waiting,

  planNeedsPolicy: (args: Args) => drafted('plan', args) && needsPolicy(args),
  planPassedGate: (args: Args) => drafted('plan', args),
  answerNeedsPolicy: (args: Args) => drafted('answer', args) && needsPolicy(args),
  answeredItself: (args: Args) => drafted('answer', args),
  cannotProceed: (args: Args) => drafted('cannot-proceed', args),
  policyAllowsPlan: ({ event }: Args) => event.type === 'screen.done' && event.value.rejections.length === 0,
  hasForkedRound: ({ context }: Args) => (context.assignment.forkedRounds?.length ?? 0) > 0,
  hasTryLeft: ({ context }: Args) => !context.draft.forked && context.draft.tries + 1 < MAX_TRIES,
  finishedWorkStillFits: ({ context, event }: Args) =>
    context.round.steered &&
    event.type === 'plan.refused' &&
    event.rejections.every(({ code }) => code === 'repeat'),
  everyDigestPassedAndIsStored: ({ context: { draft }, event }: Args) =>
    event.type === 'store.done' &&
    draft.plan !== undefined &&
    event.value?.stored === draft.plan.digests.length,

  isUnrecorded: ({ event }: Args) => !('sender' in event),
  comesBeforeAPlan: ({ context, event }: Args) =>
    event.type === 'signal.attention' &&
    'sender' in event &&
    event.sender === '' &&
    context.round.peers.length === 0,
  actsOnWholeTree: ({ context, event }: Args) =>
    event.type === 'escalation.raised' && !isRoot(context.node) && isCritical(event.escalation),

  mayDeepenThisRound,
  hasConflictToArbitrate: ({ context }: Args) => nextToArbitrate(context) >= 0,
  isObstructedAndMayDeepen: (args: Args) => isObstructed(args) && mayDeepenThisRound(args),
  // The chart asks this after the guard above, so a round that has not deepened by now is at `maxRoute`.
  isObstructedAtMaxRoute: (args: Args) => isObstructed(args) && !args.context.round.deepened,
  needsAnotherPass: (args: Args) =>
    isObstructed(args) || args.context.round.next === 'digest' || hasConfidence('low', args),
  everySpecialistFailed: ({ context }: Args) =>
    allFailed(context.delegations.filter((work) => !work.superseded)),
  hasRoundLeft: ({ context: { round, envelope } }: Args) => round.spentOnRoute < envelope.maxRounds,
  canDeepen,

  escalationStands: ({ context: { notes }, event }: Args) => {
    if (event.type !== 'judgeEscalation.done' || event.value.verdict === 'deny') return true;
    return event.value.verdict !== 'override' && notes.escalations.slice(0, 1).some(isCritical);
  },
  hasAnotherEscalation: ({ context }: Args) => context.notes.escalations.length > 1,
  deadlineWasCalled: ({ context: { notes, ending } }: Args) =>
    ending.shortfall?.code === 'deadline' || notes.escalations[0]?.signal.reason === 'deadline',

  outputNeedsPolicy: needsPolicy,
  policyAllowsOutput: ({ event }: Args) =>
    event.type === 'judgeOutput.done' && event.value.verdict !== 'deny',
};
