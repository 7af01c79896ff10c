import { expect, test } from 'vitest';
import { exploreTeam } from 'xstate-signalbox/testing';
import { exploreChart } from '../../../src/testing/explore/explore-team.js';
import { innerTeamOf, TICKET, teamOf } from '../../teams.js';
import * as broken from '../broken-charts.js';
import { plantedBugs, soundTeams } from '../planted-bugs.js';

const never = () => {
  throw new Error('A scripted function was called.');
};
const three = teamOf({ a: never, b: never, c: never });
const everything = { verify: never, arbitrate: never, synthesize: never, policy: never };
const guarded = teamOf(
  { a: { execute: never, maxRetries: 2 }, b: { execute: never, timeoutMs: 1500 }, c: never },
  { ...everything, routes: { fast: { maxSignals: 1 }, standard: { maxSignals: 3 } } },
);
const nested = teamOf({ d: never, middle: innerTeamOf({ three, e: never }), guarded });

test.each([
  ['a plain team', three],
  ['a team with every function', guarded],
  ['nested teams', nested],
])('random runs of %s keep every invariant, and end in every way', async (_name, team) => {
  const { runs, statuses } = await exploreTeam(team, { runs: 150 });
  expect(runs).toBe(150);
  expect(Object.keys(statuses).sort()).toEqual(['blocked', 'cancelled', 'completed', 'failed', 'partial']);
});

test('a seed decides the runs', async () => {
  const explore = (seed) => exploreTeam(three, { runs: 30, seed });
  expect(await explore(5)).toEqual(await explore(5));
  expect(await explore(6)).not.toEqual(await explore(5));
});

test('a failure is shrunk to a few steps, which its replay makes again', async () => {
  const team = teamOf(
    { a: never, b: never },
    { synthesize: ({ results }) => results.map(({ output }) => output.text) },
  );
  const failure = (options) =>
    exploreTeam(team, { real: ['synthesize'], ...options }).catch((error) => error);
  const { code, message } = await failure();
  expect(code).toBe('exploration-failed');
  expect(message).toMatch(/^Your synthesize threw/);
  expect(message.match(/^ {2}\d+\. /gm).length).toBeLessThanOrEqual(6);
  expect((await failure({ replay: message.match(/replay: '(.*)'/)[1] })).message).toBe(message);
});

test.each([
  ['a dropped escalation', broken.droppedEscalation, /Nothing starts after an interrupt/],
  ['a dropped signal', broken.droppedSignal, /No distinct signal is lost/],
  ['a signal that never reaches its inbox', broken.deafSpecialist, /A signal reaches its audience/],
  ['a refused plan that is delegated', broken.refusedPlanDelegates, /No delegation without a digest/],
  ['a run that never ends', broken.neverCloses, /Every run ends/],
])('%s is found', async (_name, chart, message) => {
  await expect(exploreChart(three, { runs: 300 }, chart)).rejects.toThrow(message);
});

test.each(plantedBugs)('a $name that $bug is found', async ({ team, name, message }) => {
  await expect(exploreTeam(team, { real: [name], task: TICKET })).rejects.toMatchObject({
    code: 'exploration-failed',
    message: expect.stringMatching(message),
  });
});

test.each(soundTeams)('a digest that %s passes', async (_how, team) => {
  expect(await exploreTeam(team, { real: ['digest'], task: TICKET, runs: 40 })).toMatchObject({ runs: 40 });
});

test.each([[{ runs: 0 }], [{ seed: 0.5 }], [{ replay: 'again' }]])(
  'the options %j are refused',
  async (options) => {
    await expect(exploreTeam(three, options)).rejects.toMatchObject({ code: 'invalid-options' });
  },
);
