import { isDeeper, ROUTES, type Route } from '../../routes/route.js';
import type { ForkConfig, RunConfig } from '../../runtime/core/entry.js';
import { defineTeam, type TeamDefinition } from '../../runtime/team-definition.js';
import { clone } from '../../values/json.js';
import { MAX_TEAM_DEPTH } from '../../values/limits.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { Script } from './script.js';
import { scriptedFork } from './scripted-fork.js';

/** A team, and how its run begins. */
export interface Setup {
  script: Script;
  route: Route;
  maxRoute: Route;
  /** What the team is lent so that it can reach more of the charts, in words. */
  lent?: string;
  /** The depth of the deepest team whose deviations are all tried. At -1, none are. */
  depth: number;
  fork?: ForkConfig;
  /** The run's budget of delegations. Default: more than a path can use. */
  delegations?: number;
  /** The deepest route has one round more than the team gives it. */
  hasExtraRound?: true;
}

/** A chart that never lets a run end must not hang the search. */
export const MAX_STEPS = 5000;
export const TOKEN_BUDGET = 1e12;

export function configOf({
  script: { scripted },
  route,
  maxRoute,
  delegations = MAX_STEPS,
  hasExtraRound,
  fork,
}: Setup): RunConfig {
  const { team, task } = scripted;
  const budget = { totalTokens: TOKEN_BUDGET, delegations };
  const config = clone(team.config);
  if (hasExtraRound) config.envelopes[maxRoute].maxRounds++;
  return {
    runId: 'path',
    scope: '',
    team: config,
    task,
    route,
    maxRoute,
    budget,
    concurrency: MAX_STEPS,
    ...(fork && { fork }),
  };
}

/** The team as it is: on each route that it may take, and held to the shallowest, as a run option can hold it. */
export function ownSetups(scripted: ScriptedTeam): Setup[] {
  const script = new Script({ ...scripted, team: withoutTimeouts(scripted.team) });
  const { maxRoute = 'deep' } = scripted.team.config;
  const routes = ROUTES.filter((route) => !isDeeper(route, maxRoute));
  // A nested team behaves the same on every route of the outer team, so it is searched on one route only.
  const open = routes.map((route): Setup => ({ script, route, maxRoute, depth: route === maxRoute ? 1 : 0 }));
  return maxRoute === 'fast' ? open : [...open, { script, route: 'fast', maxRoute: 'fast', depth: 0 }];
}

/** Teams of the same names with what any team may lack, for the parts of the charts that need it. */
export function lentSetups(scripted: ScriptedTeam): Setup[] {
  const { config, specialists } = scripted.team;
  const [first = '', second = ''] = new Set([...specialists.keys(), 'stand-in-1', 'stand-in-2']);
  const unused = () => null;
  const worker = { description: '', execute: unused, maxRetries: 1 };
  const teamOf = (members: object, coordinator = {}, options = {}) =>
    defineTeam({
      name: config.name,
      specialists: members,
      coordinator: { digest: unused, ...coordinator },
      ...options,
    } as never);
  const nest = (depth: number): object =>
    depth === 0 ? worker : { description: '', team: teamOf({ 'stand-in': nest(depth - 1) }) };
  const setup = (lent: string, team: TeamDefinition, depth: number, route: Route = 'standard'): Setup => {
    return { script: new Script({ ...scripted, team }), route, maxRoute: 'deep', lent, depth };
  };

  const functions = { verify: unused, arbitrate: unused, synthesize: unused };
  const equipped = teamOf({ [first]: worker, [second]: worker }, functions, { policy: unused });
  const lent = 'every function and a retry';
  return [
    ...ROUTES.map((route) => setup(lent, equipped, 0, route)),
    { ...setup(lent, equipped, 0, 'fast'), maxRoute: 'fast' },
    { ...setup('a run to fork', equipped, -1), fork: scriptedFork(first, second) },
    setup('a nested team', teamOf({ [first]: nest(1) }, { verify: unused }), 1),
    setup('teams nested past the limit', teamOf({ [first]: nest(1), [second]: nest(MAX_TEAM_DEPTH) }), -1),
  ];
}

/** Time passes on a path for a retry's back-off, and that must not time out the specialists beside it. */
function withoutTimeouts(team: TeamDefinition): TeamDefinition {
  const members = [...team.specialists].map(([name, member]) => {
    return [
      name,
      { ...member, timeoutMs: undefined, team: member.team && withoutTimeouts(member.team) },
    ] as const;
  });
  return { ...team, specialists: new Map(members) };
}
