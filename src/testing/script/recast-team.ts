import type { Coordinator, Policy } from '../../runtime/functions.js';
import type { SpecialistDefinition } from '../../runtime/team-definition.js';
import { memoryStore } from '../../runtime/store/memory-store.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import type { RealFunction } from './rehearsal.js';

/** One of a team's functions, and where in the tree it stands. */
export interface Role {
  name: RealFunction | 'execute';
  team: TeamDefinition;
  /** Specialists' names from the root team down to `team`. */
  lineage: string[];
  original(args: never): unknown;
}

/**
 * The same team, with `cast` in place of each of its functions at every depth. It has a store of its own and
 * none of the team's run options, so nothing of the user's is written to, called or told by accident.
 */
export function recastTeam(
  team: TeamDefinition,
  cast: (role: Role) => (args: never) => unknown,
  lineage: string[] = [],
): TeamDefinition {
  const play = (name: Role['name'], original: Role['original']) => cast({ name, team, lineage, original });
  const lead = (['digest', 'verify', 'arbitrate', 'synthesize'] as const).flatMap((name) => {
    const original = team.coordinator[name];
    return original ? [[name, play(name, original.bind(team.coordinator))]] : [];
  });
  const member = (name: string, given: SpecialistDefinition): SpecialistDefinition => {
    const { description, timeoutMs, maxRetries } = given;
    if (given.team) return { description, team: recastTeam(given.team, cast, [...lineage, name]) };
    const execute = play('execute', () => null) as SpecialistDefinition['execute'];
    return { description, timeoutMs, maxRetries, execute };
  };
  return {
    ...team,
    coordinator: Object.fromEntries(lead) as Coordinator,
    policies: team.policies.map((policy) => play('policy', policy) as Policy),
    specialists: new Map([...team.specialists].map(([name, given]) => [name, member(name, given)])),
    store: lineage.length === 0 ? memoryStore() : team.store,
    defaults: {},
  };
}
