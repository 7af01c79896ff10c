import { delegationId } from '../../digest/digest.js';
import type { ForkedRound, KeptWork } from '../../machines/forked-round.js';
import type { KnowledgeEntry } from '../../recall/knowledge.js';
import { standingOutputs } from '../../runtime/calls/perform-effect.js';
import type { ForkConfig } from '../../runtime/core/entry.js';
import type { Coordinator } from '../../runtime/functions.js';
import { memoryStore } from '../../runtime/store/memory-store.js';
import type { Store } from '../../runtime/store/store.js';
import type { SpecialistDefinition, TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import type { RecordedRun } from './read-recorded.js';
import type { StandIns } from './stand-ins.js';

export const COORDINATOR_FUNCTIONS = ['digest', 'verify', 'arbitrate', 'synthesize', 'policy'];

/** The names of a team's specialists at every depth. */
export const specialistNames = ({ specialists }: TeamDefinition): string[] =>
  [...specialists].flatMap(([name, { team }]) => [name, ...(team ? specialistNames(team) : [])]);

const POLICY_EFFECTS = ['screen', 'judgeEscalation', 'judgeOutput'];

export const functionOf = (effect: string): string => (POLICY_EFFECTS.includes(effect) ? 'policy' : effect);

/** Whether an effect calls the user's code. `specialists` leads to it from the root. A nested team is real as a whole. */
export function isReal(real: readonly string[], effect: string, specialists: string[]): boolean {
  const name = functionOf(effect);
  // A nested team's plan also faces the outer policies, which may be stand-ins.
  if (name === 'policy') return real.includes(name);
  const owners = name === 'verify' ? specialists.slice(0, -1) : specialists;
  return (
    (COORDINATOR_FUNCTIONS.includes(name) && real.includes(name)) || owners.some((one) => real.includes(one))
  );
}

/** The team with stand-ins for all that is not `real`, and none of its own run options. */
export function withStandIns(
  team: TeamDefinition,
  standIns: StandIns,
  real: readonly string[],
  lineage: string[] = [],
): TeamDefinition {
  const isOwn = (name: string) => real.includes(name) || lineage.some((one) => real.includes(one));
  const pick = <Name extends keyof Coordinator>(name: Name, standIn: Coordinator[Name]) => {
    const own = team.coordinator[name];
    return (own && (isOwn(name) ? own.bind(team.coordinator) : standIn)) as Coordinator[Name];
  };
  const synthesize = pick('synthesize', standIns.synthesize);
  const digest = standIns.digest(synthesize ?? (({ results }) => standingOutputs(results)));
  const member = (name: string, given: SpecialistDefinition): SpecialistDefinition => {
    const specialists = [...lineage, name];
    if (given.team) return { ...given, team: withStandIns(given.team, standIns, real, specialists) };
    if (isReal(real, 'execute', specialists)) return given;
    return { description: given.description, execute: standIns.execute(specialists) };
  };
  return {
    ...team,
    coordinator: {
      // A new plan would undo the edit that a recorded fork is there to test.
      digest: lineage.length === 0 && !standIns.hasOwnPlans ? digest : pick('digest', digest),
      verify: pick('verify', standIns.verify),
      arbitrate: pick('arbitrate', standIns.arbitrate),
      synthesize,
    },
    policies: isOwn('policy') ? team.policies : team.policies.map(() => standIns.policy),
    specialists: new Map([...team.specialists].map(([name, given]) => [name, member(name, given)])),
    defaults: {},
  };
}

/** A store of the replay's own, which recalls what the recorded run recalled. */
export function replayStore({ jobs }: RecordedRun): Store {
  const store = memoryStore();
  const recalled = jobs.flatMap(({ name, end }) =>
    name === 'recall' && end?.type === 'done' ? [end.value] : [],
  );
  const recall = async () => (recalled.shift() ?? []) as KnowledgeEntry[];
  return { ...store, knowledge: { ...store.knowledge, recall } };
}

/** A recorded fork, in which the reused work that is under test runs too. That needs its origin's recording. */
export function reopenRealWork(fork: ForkConfig, { jobs }: RecordedRun, real: readonly string[]): ForkConfig {
  const isUnderTest = ({ key, id, status }: KeptWork, { plan }: ForkedRound) => {
    if (status !== 'done') return false;
    const own = jobs.filter((job) => `${job.key}/`.startsWith(`${key}/`));
    if (own.length > 0)
      return real.includes('verify') || own.some((job) => isReal(real, job.name, job.specialists));
    const to = plan.digests.find(({ digest }) => delegationId(digest) === id)?.digest.handoff.to ?? '';
    if (!real.includes(to)) return false;
    const message = `"${to}" cannot be real. The recorded fork reused its result, from a run that was deleted before the export.`;
    throw new SignalboxError('invalid-options', message);
  };
  const rounds = fork.rounds.map((round) => ({
    ...round,
    kept: round.kept.filter((work) => !isUnderTest(work, round)),
  }));
  return { ...fork, rounds };
}
