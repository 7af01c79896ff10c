import { expect, test } from 'vitest';
import { readTrace } from 'xstate-signalbox';
import { findState } from '../../../inspector/page/model/find-state.js';
import { placeSteps, workingTime } from '../../../inspector/page/model/place-steps.js';
import { laneKey, statusOf } from '../../../inspector/page/model/read-lanes.js';
import { readRun, statusWithin } from '../../../inspector/page/model/read-run.js';
import { brief, TICKET, teamOf } from '../../teams.js';
import { askingTeam, RELEASE_TICKET, releaseTeam } from '../sample-runs.js';

async function read({ store }) {
  const trace = await readTrace(store, 'run');
  return readRun(trace, trace.events);
}

async function runAndRead(team, ticket = TICKET) {
  await team.run(ticket, { runId: 'run' });
  return read(team);
}

const release = await runAndRead(releaseTeam(), RELEASE_TICKET);

test('a nested team’s lanes come straight after its own', () => {
  expect(release.lanes.map(({ path }) => path.join('/'))).toEqual([
    '',
    'migrations',
    'latency',
    'latency/database',
    'latency/gateway',
    'notes',
  ]);
});

test('a nested team’s ticket is the digest that it received', () => {
  const [root, nested, ...others] = release.briefings;
  expect(root.ticket).toBe(RELEASE_TICKET);
  expect(root.tries.map(({ id = 'refused' }) => id)).toEqual(['refused', 'migrations', 'latency', 'notes']);
  expect(nested.ticket).toContain('Deliverable: A table of spans by p95');
  expect(others).toEqual([]);
});

test('a conflict is listed once, with its decision', () => {
  expect(release.conflicts).toMatchObject([{ from: 'migrations', decision: 'Keep legacy_total until 4.3' }]);
});

test('before the outcome, a nested team’s usage counts once', () => {
  const { usage } = readRun({ ...release.summary, status: 'running' }, release.events.slice(0, -1));
  expect(usage.inputTokens).toBe(5200 + 3100 + 1800 + 900);
});

test('each team has a state of its own at each step', () => {
  const { events } = release;
  const refused = events.findIndex(({ type }) => type === 'digest.rejected');
  const at = (step, path) => findState(events, step, laneKey(path));
  expect(at(refused, [])).toMatchObject({ route: 'fast', phases: ['starting', 'recalling', 'digesting'] });
  expect(at(refused, ['latency'])).toMatchObject({ route: undefined, phases: [] });
  for (const path of [[], ['latency']]) {
    const { route, phases } = at(events.length - 1, path);
    expect([route, phases.at(-1)]).toEqual(['standard', 'closed']);
  }
});

test('work that is redone stays on its lane', async () => {
  const team = teamOf(
    {
      reader: ({ digest }) =>
        digest.problemStatement.endsWith('1') ? Promise.reject(new Error('No')) : 'ok',
    },
    {
      digest: ({ round }) => ({
        delegate: [brief('reader', { angle: `Pass ${round}` })],
        next: round === 1 ? 'digest' : 'synthesize',
      }),
    },
  );
  expect((await runAndRead(team)).lanes[1].works.map(statusOf)).toEqual(['failed', 'done']);
});

test('a question is open until it is answered', async () => {
  const team = askingTeam();
  const { questions } = await runAndRead(team);
  expect(questions).toMatchObject([
    { text: 'Drop legacy_total in production?', path: ['deploy'], state: 'open' },
  ]);
  await team.resume('run', { answers: { [questions[0].id]: true } });
  expect((await read(team)).questions).toMatchObject([{ state: 'answered', answer: true }]);
});

test('work that has started shows as waiting or stalled when its run does', async () => {
  const run = await runAndRead(askingTeam());
  const stalled = { ...run, summary: { ...run.summary, status: 'running', stalled: true } };
  expect([run, stalled].map((one) => statusWithin(one, run.works[0]))).toEqual(['waiting', 'stalled']);
});

const dispute = { type: 'signal.conflict', summary: 'The column is in use', evidence: ['export.sql:14'] };
const vote = (position) => ({ type: 'signal.consensus', topic: 'ship', position, summary: 'Checked' });

test.each([
  ['a conflict', [dispute, undefined], ['inner', 'a']],
  ['a difference of positions', [vote('yes'), vote('no')], ['inner']],
])(
  '%s in a nested team is superseded when its work is redone, and has the whole path',
  async (_name, signals, path) => {
    const member =
      (signal) =>
      ({ digest, send }) => {
        if (signal && digest.problemStatement.endsWith('1')) send(signal);
      };
    const digestFor = (to, round) => ({
      problemStatement: `Establish whether warehouse replica lag corrupts partition p1_2026, in pass ${round}`,
      acceptanceCriteria: ['Checksums match snapshot snap_177'],
      recalledContext: '',
      decisions: [],
      handoff: { to, deliverable: 'Mismatched rows' },
    });
    const inner = teamOf(
      { a: member(signals[0]), b: member(signals[1]) },
      {
        name: 'inner',
        digest: ({ round }) => ({ delegate: [digestFor('a', round), digestFor('b', round)] }),
      },
    );
    const { summary, conflicts } = await runAndRead(teamOf({ inner }));
    expect(summary.status).toBe('completed');
    expect(conflicts).toMatchObject([{ blocking: true, superseded: true, path }]);
  },
);

test('a wait takes no room on the timeline, and a run that took no time is still spread out', () => {
  const events = (...rows) => rows.map(([type, at]) => ({ type, at }));
  const waited = events(
    ['run.started', 0],
    ['run.waiting', 10],
    ['run.resumed', 9e9],
    ['run.finished', 9e9 + 30],
  );
  expect(placeSteps(waited, 'time')).toEqual([0, 0.25, 0.25, 1]);
  expect(placeSteps(events(['run.started', 5], ['phase.changed', 5], ['run.finished', 5]), 'time')).toEqual([
    0, 0.5, 1,
  ]);
});

test('the time that a fork is compared by leaves out a wait for a person and a restart', () => {
  const events = [
    { type: 'run.started', at: 1000 },
    { type: 'run.waiting', at: 1040 },
    { type: 'question.answered', at: 90_000 },
    { type: 'phase.changed', at: 90_020 },
    { type: 'run.resumed', at: 500_000 },
    { type: 'run.finished', at: 500_005 },
  ];
  expect(workingTime(events)).toBe(65);
});
