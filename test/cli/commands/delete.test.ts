import { expect, test } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { TICKET, teamOf } from '../../teams.js';
import { wrongCall } from '../live-runs.js';
import { projectWithRuns } from '../stored-runs.js';

test('a run is deleted with its knowledge, and only by its whole id', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'job-1' }, { runId: 'job-10' });
  expect((await signalbox('delete', 'job-1')).code).toBe(0);
  expect((await signalbox('delete', 'job-1')).code).toBe(2);
  expect(await json('recall', 'ship release')).toMatchObject([{ runId: 'job-10' }]);
});

test('--all deletes only a scope that is named', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'mine' }, { runId: 'theirs', scope: 'acme' });
  expect((await signalbox('delete', '--all')).code).toBe(2);
  expect((await signalbox('delete', '--all', '--scope', 'acme')).code).toBe(0);
  expect(await json('runs')).toMatchObject([{ runId: 'mine' }]);
});

test('--older-than deletes the runs that ended before then, and never an open one', async () => {
  const { signalbox, json, path } = await projectWithRuns(
    { runId: 'old' },
    { runId: 'theirs', scope: 'acme' },
  );
  const store = sqliteStore(path('.signalbox/runs.db'));
  const clock = { now: () => 1000, setTimer: () => () => {} };
  await teamOf({ a: () => 1 }, { store }).run(TICKET, { runId: 'new' });
  await teamOf({ a: ({ ask }) => ask('go', { text: 'Go?' }) }, { store }).run(TICKET, {
    runId: 'open',
    clock,
  });
  store.close();

  for (const [args, message] of [
    [['30'], '--older-than needs a unit, as in 500ms, 90s, 5m, 2h or 30d, not "30"'],
    [['30d', '--scope', 'acne'], 'the scope "acne"'],
    [['30d', 'old'], 'Name one run, or'],
  ])
    expect(await signalbox('delete', '--older-than', ...args)).toMatchObject(wrongCall(message));
  for (const scope of [['--scope', 'acme'], []])
    expect((await signalbox('delete', '--older-than', '30d', ...scope)).stdout).toContain('Deleted 1 run ');
  expect(await json('runs')).toMatchObject([{ runId: 'new' }, { runId: 'open' }]);
});
