import { checkPlan, type StandingWork } from '../../digest/check-plan.js';
import type { Rejection } from '../../digest/digest.js';
import { type ForkedRound, type KeptWork, keptId, keptKey, ORIGIN_KEY } from '../../machines/forked-round.js';
import { moveToward, type Route } from '../../routes/route.js';
import { APP } from '../../signals/signal.js';
import { groupBy } from '../../values/group-by.js';
import { isRecord } from '../../values/json.js';
import { configOf } from '../calls/read-draft.js';
import type { ForkConfig } from '../core/entry.js';
import type { TeamDefinition } from '../team-definition.js';
import type { ForkedWork } from './choose-work.js';
import type { Origin } from './read-origin.js';

/** Puts each round of a fork through the gate. The result is only usable if there are no `rejections`. */
export function planFork(
  team: TeamDefinition,
  origin: Origin,
  chosen: ForkedWork[],
  limits: { route?: Route | undefined; maxRoute: Route },
): { fork: ForkConfig; rejections: Rejection[] } {
  const { task } = origin.context.assignment;
  const standing = new Map<string, StandingWork>();
  const rejections: Rejection[] = [];
  const rounds: ForkedRound[] = [];
  let route: Route = 'fast';

  for (const members of groupBy(chosen, ({ round }) => String(round))) {
    for (const { work } of members) route = moveToward(limits.route ?? work.route, route, limits.maxRoute);
    const verdict = checkPlan(members.map(digestUnderItsId), {
      ticket: [task.ticket, ...task.corrections].join('\n'),
      attachments: Object.keys(task.attachments),
      specialists: [...team.specialists.keys()],
      standing: [...standing.values()],
      maxDelegations: team.config.envelopes[route].maxDelegations,
    });
    // Nothing here meets the bar, or the gate would leave a repeated digest out.
    for (const { work, isKept } of members)
      standing.set(work.id, { ...work, hasOutput: !isKept || work.status === 'done', meetsBar: false });
    if (verdict.rejections) {
      rejections.push(...verdict.rejections.map((rejection) => nameDelegation(rejection, members)));
      continue;
    }
    const digests = verdict.passed.map((one) => ({ ...one, config: configOf(team, one.digest.handoff.to) }));
    const { next, decisions } = origin;
    rounds.push({
      number: members[0].round,
      plan: { digests, next, route },
      decisions,
      ...keptOf(origin, members),
    });
  }
  return { fork: { of: origin.runId, rounds, actions: inheritActions(origin, chosen) }, rejections };
}

/** An edit may give the work to another specialist, and other digests still name it by its id. */
function digestUnderItsId({ work: { id }, digest }: ForkedWork): unknown {
  if (!isRecord(digest) || !isRecord(digest.handoff)) return digest;
  const { handoff } = digest;
  return (handoff.id ?? handoff.to) === id ? digest : { ...digest, handoff: { ...handoff, id } };
}

function nameDelegation(rejection: Rejection, members: ForkedWork[]): Rejection {
  const path = rejection.path?.replace(
    /^delegate\[(\d+)\]/,
    (_, index) => `digests.${members[index]?.work.id}`,
  );
  return { ...rejection, path };
}

function keptOf({ deliveries }: Origin, members: ForkedWork[]): Pick<ForkedRound, 'kept' | 'deliveries'> {
  const kept = members.flatMap(({ work, isKept }): KeptWork[] => {
    const { id, status, output, handoff, error, confidence, unmet } = work;
    const early = (handoff !== output || status !== 'done') && { handoff };
    return isKept ? [{ key: keptKey(work.key), id, status, output, error, confidence, unmet, ...early }] : [];
  });
  const senders = [APP, ...kept.map(({ id }) => id)];
  return {
    kept,
    deliveries: deliveries
      .filter(({ round, signal }) => round === members[0]?.round && senders.includes(signal.from))
      .map(({ signal, recipients }) => ({ signal: { ...signal, id: keptId(signal.id) }, recipients })),
  };
}

/** Kept results keep their actions. All the others become the `earlier` of redone work. */
function inheritActions(
  { ledger, delegations, inherited }: Origin,
  chosen: ForkedWork[],
): ForkConfig['actions'] {
  const kept = chosen.filter(({ isKept }) => isKept).map(({ work }) => work);
  const keys = new Set([...inherited, ...delegations.map(({ key }) => key)]);
  const discarded = [...keys].filter((key) => !kept.some((work) => work.key === key));
  return Object.fromEntries([
    [ORIGIN_KEY, discarded.flatMap((key) => ledger.takenIn(key))],
    ...kept.map((work) => [keptKey(work.key), ledger.takenIn(work.key)]),
  ]);
}
