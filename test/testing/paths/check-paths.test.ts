import { describe, expect, test } from 'vitest';
import { definitionOf } from '../../../src/runtime/team-definition.js';
import { checkPaths, unreached } from '../../../src/testing/paths/check-paths.js';
import { readScriptedTeam } from '../../../src/testing/script/scripted-team.js';
import { innerTeamOf, teamOf } from '../../teams.js';
import * as broken from '../broken-charts.js';

const never = () => {
  throw new Error('A scripted function was called.');
};
const check = (team, options = {}) => checkPaths(readScriptedTeam(definitionOf(team), {}), options);
const three = teamOf({ a: never, b: never, c: never });

describe('live actors reach every state and take every transition of both machines', () => {
  test.each([
    ['a team of three', three],
    ['a team of one that is held to the fast route', teamOf({ a: never }, { maxRoute: 'fast' })],
    ['a team with no specialist', teamOf({})],
    [
      'a team with every function, a nested team, and envelopes of its own',
      teamOf(
        {
          a: { execute: never, maxRetries: 2, timeoutMs: 10 },
          inner: innerTeamOf({ b: never }, { policy: never }),
        },
        {
          ...{ digest: never, verify: never, arbitrate: never, synthesize: never, policy: never },
          routes: { fast: { maxDelegations: 1, maxSignals: 0, maxRounds: 2 } },
          concurrency: 1,
          budget: { totalTokens: 1 },
        },
      ),
    ],
  ])('for %s', async (_name, team) => {
    const report = await check(team);
    expect(report.failures).toEqual([]);
    expect(unreached(report)).toEqual([]);
    expect([...report.all.states]).toEqual(
      expect.arrayContaining(['coordinator.phase.delegating', 'specialist.working.deep']),
    );
  });
});

test('a state and a transition that no path reaches are named', async () => {
  const chart = broken.editChart(({ phase }) => {
    phase.states.limbo = {};
    phase.on['never.sent'] = '.limbo';
  });
  const report = await check(teamOf({ a: never }, { maxRoute: 'fast' }), { chart });
  expect(unreached(report)).toEqual(['coordinator.phase.limbo', 'coordinator.phase on never.sent']);
  expect(report.reachedAlone.states).not.toContain('specialist.leading');
});

test.each([
  ['an unguarded way into delegating', broken.unguardedWayIn, /No delegation without a digest/],
  ['a refused plan that is delegated', broken.refusedPlanDelegates, /No delegation without a digest/],
  ['a dropped escalation', broken.droppedEscalation, /Nothing starts after an interrupt/],
  ['a route state that gets shallower', broken.shallowerRouteState, /Routes never get shallower/],
  ['an action that makes the route shallower', broken.shallowerRouteAction, /Routes never get shallower/],
])('%s is caught', async (_name, chart, message) => {
  const { failures } = await check(teamOf({ a: never }), { chart });
  expect(failures.map((failure) => failure.message).join('\n')).toMatch(message);
});
