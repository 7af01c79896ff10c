import { expect, test } from 'vitest';
import { projectWithTeam, stepping, wrongCall } from '../live-runs.js';
import { project } from '../project.js';
import { projectWithRuns } from '../stored-runs.js';

test('runs are listed newest first, in every scope unless one is named', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'r1' }, { runId: 'r2', scope: 'acme' });
  expect((await signalbox('runs')).stdout).toMatch(
    /\nr2 +completed .* acme +Can release.*\nr1 +completed .* local /,
  );
  expect(await json('runs', '--scope', 'local', '--store', '.signalbox')).toMatchObject([{ runId: 'r1' }]);
  expect(await json('runs', '--limit', '1')).toMatchObject([{ runId: 'r2' }]);
});

test('reading creates no store', async () => {
  const { signalbox, json, has } = project();
  expect(await json('runs')).toEqual([]);
  expect(await json('recall', 'anything')).toEqual([]);
  expect((await signalbox('trace')).code).toBe(2);
  expect(has('.signalbox')).toBe(false);
});

test('--search finds words of the ticket, and a wrong --status is named', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'r1' });
  expect(await json('runs', '--search', 'SHIP release', '--status', 'completed')).toHaveLength(1);
  expect((await signalbox('runs', '--search', 'ship invoices')).stdout).toContain('No run matches');
  expect(await signalbox('runs', '--status', 'stuck')).toMatchObject(wrongCall('not "stuck"'));
});

test('a run that no process holds is stalled, and not running', async () => {
  const { stall, hold, signalbox, json } = projectWithTeam(stepping);
  await stall('dead');
  await hold('alive');
  expect((await signalbox('runs')).stdout).toMatch(/\nalive +running .*\ndead +stalled /);
  expect(await json('runs', '--status', 'stalled')).toMatchObject([{ runId: 'dead', stalled: true }]);
  expect(await json('runs', '--status', 'running')).toMatchObject([{ runId: 'alive', stalled: false }]);
});
