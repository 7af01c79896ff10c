import { type Digest, delegationId } from '../../digest/digest.js';
import { meetsBar, type Result } from '../../machines/outcome.js';
import { ROUTES } from '../../routes/route.js';
import type { DigestArgs, DigestReturn } from '../../runtime/functions.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { clone, fingerprint } from '../../values/json.js';
import { placeOf } from '../invariants/read-events.js';
import type { RecordedPlanning, RecordedSamples } from './recorded-samples.js';
import { MADE_UP } from './stand-in.js';

/** The same team, with the recorded plans in place of its `digest` at every depth. They face today's gate. */
export function withRecordedPlans(team: TeamDefinition, run: RecordedSamples): TeamDefinition {
  const digest = (args: DigestArgs) =>
    playPlan(run.teams.get(placeOf(args.path)) ?? { plans: [] }, team, args);
  const members = [...team.specialists].map(
    ([name, member]) =>
      [name, { ...member, team: member.team && withRecordedPlans(member.team, run) }] as const,
  );
  // A plan that followed a correction cost no round then, and is played without its correction now.
  const envelopes = clone(team.config.envelopes);
  for (const route of ROUTES) envelopes[route].maxRounds += run.corrections;
  const { verify, arbitrate, synthesize } = team.coordinator;
  return {
    ...team,
    config: { ...team.config, envelopes },
    coordinator: {
      digest,
      verify: verify?.bind(team.coordinator),
      arbitrate: arbitrate?.bind(team.coordinator),
      synthesize: synthesize?.bind(team.coordinator),
    },
    specialists: new Map(members),
  };
}

/** The first recorded plan that has work left. So on a path where work fails, its plan is played again. */
function playPlan(recorded: RecordedPlanning, { renamed }: TeamDefinition, args: DigestArgs): DigestReturn {
  const { ending, output = MADE_UP, route } = recorded;
  const rename = (digest: Digest): Digest => {
    const to = renamed.get(digest.handoff.to);
    return to ? { ...digest, handoff: { ...digest.handoff, id: delegationId(digest), to } } : digest;
  };
  // The recorded run may have tried a plan again after a failure that this path does not have.
  const plans = recorded.plans
    .map((plan) => plan.map(rename))
    .filter((plan, index, all) => !plan.every((digest) => all.slice(0, index).flat().some(isSame(digest))));
  const index = plans.findIndex((plan, at) =>
    plan.some((digest) => !isDone(digest, plans.slice(at + 1).flat(), args.results)),
  );
  const delegate = plans[index];
  if (!delegate) return clone(ending === undefined ? { answer: output } : ending) as DigestReturn;
  return {
    delegate: clone(delegate),
    next: index < plans.length - 1 || ending !== undefined ? 'digest' : 'synthesize',
    ...(delegate.length > args.envelope.maxDelegations && { route }),
  };
}

const isSame = (digest: Digest) => (other: Digest) => fingerprint(other) === fingerprint(digest);

/** Work below the bar is done too, if a later plan redoes it or has done so. */
function isDone(digest: Digest, later: Digest[], results: Result[]): boolean {
  const isRedone = later.some((other) => delegationId(other) === delegationId(digest));
  return results.some(
    (result) =>
      result.status === 'done' &&
      isSame(digest)(result.digest) &&
      (isRedone || (meetsBar(result) && !result.superseded)),
  );
}
