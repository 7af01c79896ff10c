import * as z from 'zod/mini';
import { checkPlan } from '../../digest/check-plan.js';
import type { Rejection } from '../../digest/digest.js';
import type { Draft, SpecialistConfig } from '../../machines/effects.js';
import { meetsBar } from '../../machines/outcome.js';
import { moveToward, ROUTES } from '../../routes/route.js';
import { checkShape } from '../../values/check-shape.js';
import { clip } from '../../values/clip.js';
import { toReason } from '../../values/error.js';
import { isRecord, type Json, toJson } from '../../values/json.js';
import type { CallArgs } from '../core/commands.js';
import type { TeamDefinition } from '../team-definition.js';

const MAX_REASON = 4000;

const planSchema = z.object({
  delegate: z.array(z.unknown()).check(z.minLength(1)),
  next: z.nullish(z.enum(['synthesize', 'digest'])),
  route: z.nullish(z.enum(ROUTES)),
});

/** Puts whatever `digest` returned through the gate. The verdict is part of the recorded result. */
export function readDraft(
  returned: unknown,
  args: CallArgs['digest'],
  team: TeamDefinition,
  outerPolicy: boolean,
  earlierAttachments: Record<string, Json> = {},
): Draft {
  const reject = (rejections: Rejection[]): Draft => ({
    kind: 'rejected',
    rejections,
    ...keepForTrace(returned),
  });
  const malformed = (message: string) => reject([{ code: 'malformed', message }]);
  const ownPolicy = team.policies.length > 0;

  const given = isRecord(returned)
    ? ['delegate', 'answer', 'cannotProceed'].filter((key) => (returned[key] ?? null) !== null)
    : [];
  if (!isRecord(returned) || given.length > 1 || (given.length === 0 && !('answer' in returned))) {
    return malformed(
      'Return an object with exactly one of: delegate (a list of digests), answer, or cannotProceed.',
    );
  }
  if (given[0] === 'cannotProceed') {
    const { cannotProceed } = returned;
    if (typeof cannotProceed !== 'string' || !cannotProceed.trim())
      return malformed('cannotProceed must be a string that says why.');
    return { kind: 'cannot-proceed', message: clip(cannotProceed, MAX_REASON) };
  }
  if (given[0] !== 'delegate') {
    try {
      return { kind: 'answer', output: toJson(returned.answer, 'answer', 'output'), needsPolicy: ownPolicy };
    } catch (error) {
      return malformed(toReason(error, 'malformed').message);
    }
  }

  const plan = checkShape(planSchema, returned, 'The plan');
  if (plan.flaws) return reject(plan.flaws.map((flaw) => ({ code: 'malformed', ...flaw })));
  const route = moveToward(plan.value.route ?? args.route, args.route, args.maxRoute);
  const verdict = checkPlan(plan.value.delegate, {
    ticket: [args.task.ticket, ...args.task.corrections].join('\n'),
    attachments: Object.keys({ ...args.task.attachments, ...earlierAttachments }),
    specialists: [...team.specialists.keys()],
    standing: args.results
      .filter((result) => !result.superseded)
      .map((result) => ({
        id: result.id,
        digest: result.digest,
        hasOutput: result.status === 'done',
        meetsBar: meetsBar(result),
      })),
    maxDelegations: args.envelopes[route].maxDelegations,
  });
  if (verdict.rejections) return reject(verdict.rejections);

  const digests = verdict.passed.map((passed) => ({
    ...passed,
    config: configOf(team, passed.digest.handoff.to),
  }));
  return {
    kind: 'plan',
    plan: {
      digests,
      next: plan.value.next ?? 'synthesize',
      route,
      ...(Object.keys(earlierAttachments).length > 0 && { attachments: earlierAttachments }),
    },
    needsPolicy: ownPolicy || outerPolicy,
  };
}

export function configOf({ specialists, coordinator }: TeamDefinition, name: string): SpecialistConfig {
  const { maxRetries = 0, timeoutMs, team } = specialists.get(name) ?? {};
  return {
    maxRetries,
    verified: coordinator.verify !== undefined,
    ...(timeoutMs && { timeoutMs }),
    ...(team && { team: team.config }),
  };
}

/** The refused draft, for the trace, unless it is not JSON or too large to be worth keeping. */
function keepForTrace(returned: unknown): { plan?: Json } {
  try {
    return { plan: toJson(returned, 'plan', 'ticket') };
  } catch {
    return {};
  }
}
