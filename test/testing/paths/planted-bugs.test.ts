import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { definitionOf } from '../../../src/runtime/team-definition.js';
import { checkPaths } from '../../../src/testing/paths/check-paths.js';
import { readScriptedTeam } from '../../../src/testing/script/scripted-team.js';
import { brief, TICKET, teamOf } from '../../teams.js';
import { plantedBugs, soundTeams } from '../planted-bugs.js';

const work = () => 'done';
const check = (team, name, { givesUp = ({ failures }) => failures.length > 0, ...options } = {}) =>
  checkPaths(readScriptedTeam(definitionOf(team), { real: [name], task: TICKET, ...options }), { givesUp });

test.each(plantedBugs)('a $name that $bug fails', async ({ team, name, message }) => {
  const { failures } = await check(team, name);
  expect(failures).toMatchObject([
    { code: expect.not.stringMatching('needs-samples'), message: expect.stringMatching(message) },
  ]);
});

test.each(soundTeams)('a digest that %s passes', async (_how, team) => {
  const { failures, warnings, incompletion } = await check(team, 'digest');
  expect([failures, [...warnings], incompletion]).toEqual([[], [], undefined]);
});

test('a plan that is too large only for a route below the default is a warning', async () => {
  const { failures, warnings } = await check(teamOf({ a: work, b: work, c: work, d: work }), 'digest');
  expect(failures).toEqual([]);
  expect([...warnings]).toEqual([
    expect.stringMatching(/^A run on the fast route is blocked. The plan has 4/),
  ]);
});

describe('made-up data is not blamed on the team', () => {
  const routed = ({ round, results: [first] }) => {
    if (round === 1) return { delegate: [brief('a')], next: 'digest' };
    return round === 2 && first.status === 'done'
      ? { delegate: [brief(first.output.owner)] }
      : { answer: null };
  };

  test.each([
    ['a stand-in', work],
    ['a sample of a schema', { execute: work, outputSchema: z.object({ owner: z.string() }) }],
  ])('when a specialist is chosen by %s', async (_what, a) => {
    const { failures } = await check(teamOf({ a, b: work }, { digest: routed }), 'digest');
    expect(failures).toMatchObject([{ code: 'needs-samples' }]);
  });

  test('but a given output is', async () => {
    const team = teamOf({ a: work, b: work }, { digest: routed });
    const { failures } = await check(team, 'digest', { outputs: { a: { owner: 'c' } } });
    expect(failures).toMatchObject([{ code: 'path-failed' }]);
  });

  test('when digest cannot proceed without an attachment', async () => {
    const digest = ({ task }) =>
      task.attachments.diff ? { answer: 'Fine.' } : { cannotProceed: 'No diff.' };
    const { failures } = await check(teamOf({ a: work }, { digest }), 'digest');
    expect(failures).toMatchObject([{ code: 'needs-samples' }]);
  });

  test('when verify is not satisfied with it', async () => {
    const verify = ({ output }) => ({ unmet: output.rows === 2 ? [] : ['Two rows'] });
    const team = teamOf({ a: work }, { verify, maxRoute: 'fast' });
    expect(await check(team, 'verify')).toMatchObject({
      failures: [],
      incompletion: expect.stringContaining('No run can complete'),
    });
    expect(await check(team, 'verify', { outputs: { a: { rows: 1 } } })).toMatchObject({
      failures: [{ code: 'never-completes' }],
    });
  });
});

describe('a superseded result', () => {
  const done = (results) => results.filter(({ status }) => status === 'done');
  const current = (results) => done(results).filter(({ superseded }) => !superseded);
  const warningsOf = async (synthesize, options) => {
    const givesUp = ({ warnings }) => warnings.size > 0;
    const team = teamOf({ a: work }, { synthesize, maxRoute: 'standard' });
    const { failures, warnings } = await check(team, 'synthesize', { givesUp, ...options });
    expect(failures).toEqual([]);
    return [...warnings];
  };

  test.each([
    ['lists it', ({ results }) => done(results).map(({ output }) => output.text)],
    ['counts it', ({ results }) => results.length],
    ['finds it first', ({ results }) => done(results)[0]?.output.text ?? null],
    [
      'finds it first among samples',
      ({ results }) => done(results)[0]?.output.n ?? 0,
      { outputs: { a: { n: 1 } } },
    ],
  ])('is warned of when synthesize %s', async (_how, synthesize, options) => {
    expect(await warningsOf(synthesize, options)).toEqual([
      expect.stringMatching(/^The output of your synthesize changes with a superseded result.*\nPath: /),
    ]);
  });

  test.each([
    [
      'leaves it out',
      ({ results, step }) => step('write', () => current(results).map(({ output }) => `${output}`)),
    ],
    ['differs on every call', ({ results }) => [Math.random(), current(results).length]],
  ])('is not warned of when synthesize %s', async (_how, synthesize) => {
    expect(await warningsOf(synthesize)).toEqual([]);
  });
});
