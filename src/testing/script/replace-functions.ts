import type { Coordinator, Policy } from '../../runtime/functions.js';
import { memoryStore } from '../../runtime/store/memory-store.js';
import type { SpecialistDefinition, TeamDefinition } from '../../runtime/team-definition.js';
import type { RealFunction } from './scripted-team.js';

/** One of a team's functions, and where in the tree it stands. */
export interface TeamFunction {
  name: RealFunction | 'execute';
  team: TeamDefinition;
  /** Specialists' names from the root team down to `team`. */
  lineage: string[];
  original(args: never): unknown;
}

/**
 * The same team, with `replace` in place of each of its functions at every depth. It has a store of its own and
 * none of the team's run options, so nothing of the user's is written to, called or told by accident.
 */
export function replaceFunctions(
  team: TeamDefinition,
  replace: (replaced: TeamFunction) => (args: never) => unknown,
  lineage: string[] = [],
): TeamDefinition {
  const replaceOne = (name: TeamFunction['name'], original: TeamFunction['original']) =>
    replace({ name, team, lineage, original });
  const coordinator = (['digest', 'verify', 'arbitrate', 'synthesize'] as const).flatMap((name) => {
    const original = team.coordinator[name];
    return original ? [[name, replaceOne(name, original.bind(team.coordinator))]] : [];
  });
  const member = (name: string, given: SpecialistDefinition): SpecialistDefinition => {
    const { description, timeoutMs, maxRetries } = given;
    if (given.team) return { description, team: replaceFunctions(given.team, replace, [...lineage, name]) };
    const execute = replaceOne('execute', () => null) as SpecialistDefinition['execute'];
    return { description, timeoutMs, maxRetries, execute };
  };
  return {
    ...team,
    coordinator: Object.fromEntries(coordinator) as Coordinator,
    policies: team.policies.map((policy) => replaceOne('policy', policy) as Policy),
    specialists: new Map([...team.specialists].map(([name, given]) => [name, member(name, given)])),
    store: lineage.length === 0 ? memoryStore() : team.store,
    defaults: {},
  };
}
