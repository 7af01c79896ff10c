import { clip } from '../values/clip.js';
import { fingerprint } from '../values/json.js';
import { examineDigest } from './check-digest.js';
import { flawInId } from './check-id.js';
import { checkInputs } from './check-inputs.js';
import { type Digest, delegationId, type Rejection } from './digest.js';
import { readTicket } from './weigh-digest.js';

/** Work of earlier rounds that no later delegation has redone. */
export interface StandingWork {
  id: string;
  digest: Digest;
  hasOutput: boolean;
  meetsBar: boolean;
}

export interface PlanSetting {
  ticket: string;
  attachments: string[];
  specialists: string[];
  standing: StandingWork[];
  maxDelegations: number;
}

export interface PassedDigest {
  digest: Digest;
  substance: number;
  thin: boolean;
}

export type PlanVerdict = { passed: PassedDigest[]; rejections?: undefined } | { rejections: Rejection[] };

/**
 * Runs every check of the gate except the policy. If one digest is refused, the whole plan is refused. A digest
 * that asks for finished work is left out of the plan.
 */
export function checkPlan(drafts: readonly unknown[], setting: PlanSetting): PlanVerdict {
  if (drafts.length > setting.maxDelegations) {
    const message = `The plan has ${drafts.length} delegations and the route allows ${setting.maxDelegations}. Merge some, or ask for a deeper route.`;
    return { rejections: [{ code: 'over-envelope', path: 'delegate', message }] };
  }

  const ticket = readTicket(setting.ticket);
  const rejections: Rejection[] = [];
  const plan: PassedDigest[] = [];
  drafts.forEach((draft, index) => {
    const { verdict, digest } = examineDigest(draft, ticket);
    const own = digest
      ? [...verdict.rejections, ...resolveHandoff(digest, plan, setting)]
      : verdict.rejections;
    for (const rejection of own) {
      rejections.push({
        ...rejection,
        path: `delegate[${index}]${rejection.path ? `.${rejection.path}` : ''}`,
      });
    }
    if (digest) plan.push({ digest, substance: verdict.substance, thin: verdict.thin });
  });
  // Inputs are checked only if every digest is well formed. Otherwise a correct input that names a malformed digest
  // would be refused too.
  if (plan.length === drafts.length)
    rejections.push(
      ...checkInputs(
        plan.map(({ digest }) => digest),
        setting,
      ),
    );
  if (rejections.length > 0) return { rejections };

  const passed = withoutRepeats(plan, setting.standing);
  if (passed.length > 0) return { passed };
  const message =
    'Every digest asks for work that is already done. Ask for something new, or return { answer }.';
  return { rejections: [{ code: 'repeat', path: 'delegate', message }] };
}

/** Replaces `handoff.to` with the specialist's exact name, whatever case it was written in, and checks the id. */
function resolveHandoff(digest: Digest, earlier: PassedDigest[], { specialists }: PlanSetting): Rejection[] {
  const wanted = digest.handoff.to.toLowerCase();
  const name = specialists.find((candidate) => candidate.toLowerCase() === wanted);
  if (name === undefined) {
    const message = `No specialist is named "${clip(digest.handoff.to, 80)}". Choose from: ${specialists.join(', ')}.`;
    return [{ code: 'unknown-target', path: 'handoff.to', message }];
  }
  digest.handoff.to = name;

  const id = delegationId(digest);
  const clashes = earlier.some((other) => delegationId(other.digest) === id);
  const flaw = clashes ? 'is used twice in this plan. Give each delegation its own handoff.id' : flawInId(id);
  return flaw
    ? [{ code: 'malformed', path: 'handoff.id', message: `The id "${clip(id, 80)}" ${flaw}.` }]
    : [];
}

function withoutRepeats(plan: PassedDigest[], standing: StandingWork[]): PassedDigest[] {
  if (standing.length === 0) return plan;
  const done = new Set(standing.filter((work) => work.meetsBar).map((work) => identityOf(work.digest)));
  const byId = new Map(plan.map(({ digest }) => [delegationId(digest), digest]));
  const known = new Map<string, boolean>();
  const isRedone = (id: string): boolean => {
    const digest = byId.get(id);
    if (!digest) return false;
    const redone =
      known.get(id) ?? (!done.has(identityOf(digest)) || (digest.handoff.inputs ?? []).some(isRedone));
    known.set(id, redone);
    return redone;
  };
  return plan.filter(({ digest }) => isRedone(delegationId(digest)));
}

function identityOf(digest: Digest): string {
  const inputs = digest.handoff.inputs?.toSorted() ?? [];
  return fingerprint({ ...digest, handoff: { ...digest.handoff, id: delegationId(digest), inputs } });
}
