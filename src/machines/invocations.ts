import { EFFECT_PREFIX } from '../digest/check-id.js';
import { conflictsOf, resultsOf, signalsOf } from './conclude.js';
import type { CoordinatorContext } from './coordinator-context.js';
import type { CoordinatorEffect, EffectInput, Effects } from './effects.js';
import { childKey } from './node.js';

const findingsOf = (context: CoordinatorContext) => ({
  task: context.assignment.task,
  route: context.envelope.route,
  results: resultsOf(context),
  signals: signalsOf(context),
  conflicts: conflictsOf(context),
});

/** What each of the coordinator's effects is given. */
const argsFor: { [Name in CoordinatorEffect]: (context: CoordinatorContext) => Effects[Name]['args'] } = {
  recall: ({ assignment }) => ({ ticket: assignment.task.ticket }),
  digest: (context) => ({
    ...findingsOf(context),
    envelopes: context.assignment.team.envelopes,
    maxRoute: context.assignment.maxRoute,
    round: context.round.number + 1,
    recalled: context.notes.recalled,
    rejections: context.draft.rejections,
    refused: context.draft.refused,
  }),
  screen: ({ assignment, draft }) => ({ task: assignment.task, plan: draft.plan }),
  store: ({ node, draft: { plan }, delegations }) => ({
    plan,
    keys: plan?.digests.map((_, index) => childKey(node.key, delegations.length + index)) ?? [],
  }),
  dispatch: ({ draft }) => ({ plan: draft.plan }),
  judgeEscalation: ({ assignment, notes }) => ({ task: assignment.task, escalation: notes.escalations[0] }),
  arbitrate: (context) => ({
    task: context.assignment.task,
    route: context.envelope.route,
    results: resultsOf(context),
    conflict: context.notes.disputes[context.round.arbitrated]?.conflict,
  }),
  synthesize: findingsOf,
  judgeOutput: ({ assignment, ending }) => ({ task: assignment.task, output: ending.output?.value ?? null }),
  close: () => null,
};

/** The `invoke` of a state that waits for an effect. It ends in `<name>.done` or `<name>.failed`. */
export function perform<Name extends CoordinatorEffect>(name: Name) {
  return {
    id: `${EFFECT_PREFIX}${name}`,
    src: name,
    input: ({ context }: { context: CoordinatorContext }): EffectInput<Name> => ({
      node: context.node,
      args: argsFor[name](context),
    }),
  };
}
