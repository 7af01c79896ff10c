import { expect, test, vi } from 'vitest';
import { exportRun } from 'xstate-signalbox';
import { coordinationPaths, exploreTeam } from 'xstate-signalbox/testing';
import { z } from 'zod';
import { definitionOf } from '../../../src/runtime/team-definition.js';
import { checkPaths } from '../../../src/testing/paths/check-paths.js';
import { readScriptedTeam } from '../../../src/testing/script/scripted-team.js';
import { brief, innerTeamOf, TICKET, teamOf } from '../../teams.js';

const never = () => {
  throw new Error('A scripted function was called.');
};

async function record(team) {
  const { runId } = await team.run({ ticket: TICKET, attachments: { diff: '+1' } });
  return JSON.parse(JSON.stringify(await exportRun(team.store, runId)));
}
const plain = (team, options) =>
  coordinationPaths(team, options)
    .find(({ description }) => description === 'standard: all goes well')
    .run();

const outputSchema = z.string().transform((text) => ({ length: text.length }));
const twoRounds = await record(
  teamOf(
    { scout: { execute: ({ path }) => path[0], outputSchema }, writer: () => 'Written' },
    {
      digest: ({ round }) =>
        round === 1
          ? {
              delegate: ['near', 'far-away'].map((id) => brief('scout', { id, inputs: ['diff'] })),
              next: 'digest',
            }
          : { delegate: [brief('writer', { inputs: ['near'] })] },
      synthesize: () => 'Do not ship',
    },
  ),
);
const members = { scout: { execute: never, outputSchema }, writer: never };
const today = teamOf(members, { digest: never, synthesize: never });

test('a recording gives the plans, the output of each delegation and the answer', async () => {
  const { outcome } = await plain(today, { recording: twoRounds });
  expect(outcome).toMatchObject({
    status: 'completed',
    output: 'Do not ship',
    results: [
      { id: 'near', output: { length: 4 } },
      { id: 'far-away', output: { length: 8 } },
      { id: 'writer', output: 'Written' },
    ],
  });
});

test('a real function gets the recorded task and results, and a given output comes first', async () => {
  const synthesize = ({ task, results }) => [task.attachments.diff, ...results.map(({ output }) => output)];
  const team = teamOf(members, { digest: never, synthesize });
  const { outcome } = await plain(team, {
    recording: twoRounds,
    real: ['synthesize'],
    outputs: { writer: 7 },
  });
  expect(outcome.output).toEqual(['+1', { length: 4 }, { length: 8 }, 7]);
});

test('a real digest needs no other task, and takes the place of the recorded plans', async () => {
  const team = teamOf(members, { digest: ({ task }) => ({ answer: task.ticket }) });
  expect((await plain(team, { recording: twoRounds, real: ['digest'] })).outcome.output).toBe(TICKET);
});

test('recorded plans that fit the team pass, whatever goes wrong in a run', async () => {
  const { failures } = await checkPaths(readScriptedTeam(definitionOf(today), { recording: twoRounds }));
  expect(failures).toEqual([]);
  expect(await exploreTeam(today, { recording: twoRounds, runs: 60 })).toMatchObject({ runs: 60 });
});

test('a recorded plan for a specialist that is gone fails, unless the team says that it was renamed', async () => {
  const renamed = { scout: members.scout, author: never };
  await expect(plain(teamOf(renamed), { recording: twoRounds })).rejects.toThrow(
    /^The recorded digest names an unknown specialist in round 2: .*"writer"/,
  );
  const { outcome } = await plain(teamOf(renamed, { renamed: { writer: 'author' } }), {
    recording: twoRounds,
  });
  expect(outcome.results.at(-1)).toMatchObject({ id: 'writer', specialist: 'author', output: 'Written' });
});

test('a run with a retry, a nested team and a direct answer is played without its failure', async () => {
  const flaky = vi.fn(() => 'Found').mockImplementationOnce(never);
  const digest = ({ round }) =>
    round < 3 ? { delegate: [brief('a'), brief('inner')], next: 'digest' } : { answer: 'Ship it' };
  const recording = await record(teamOf({ a: flaky, inner: innerTeamOf({ b: () => 2 }) }, { digest }));
  const team = teamOf({ a: never, inner: innerTeamOf({ b: never }, { digest: never }) }, { digest: never });
  expect((await plain(team, { recording })).outcome).toMatchObject({
    output: 'Ship it',
    results: [{ output: 'Found' }, { output: { b: 2 } }],
  });
  expect(await exploreTeam(team, { recording, runs: 30 })).toMatchObject({ runs: 30 });
});

test('a fork gives its edited digest, and the work that it reused', async () => {
  const team = teamOf({
    a: ({ digest }) => digest.problemStatement.slice(-7),
    inner: innerTeamOf({ b: () => 2 }),
  });
  const origin = await team.run(TICKET);
  const fork = await team.fork(origin.runId, { digests: { a: brief('a', { angle: 'Edited.' }) } });
  await fork.outcome();
  const { outcome } = await plain(team, { recording: await exportRun(team.store, fork.runId) });
  expect(outcome.output).toEqual({ a: 'Edited.', inner: { b: 2 } });
});

test('the plan of a run that the gate blocked is refused again', async () => {
  const team = teamOf({ a: never }, { digest: () => ({ delegate: [brief('nobody')] }) });
  await expect(plain(team, { recording: await record(team) })).rejects.toThrow(/unknown specialist/);
});

test.each([
  ['is damaged', { entries: twoRounds.entries.slice(0, 5) }, today, /^The option recording is damaged/],
  ['is newer', { version: 99 }, today, /^The option recording has version 99/],
  ['is of another team', {}, teamOf(members, { name: 'other' }), /is a run of the team "release-check"/],
])('a recording that %s is refused', (_how, change, team, message) => {
  expect(() => coordinationPaths(team, { recording: { ...twoRounds, ...change } })).toThrow(message);
});
