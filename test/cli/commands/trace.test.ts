import { expect, test } from 'vitest';
import { projectWithTeam, stepping } from '../live-runs.js';
import { projectWithRuns } from '../stored-runs.js';

test('a trace shows phases, refused and accepted digests, the fates of signals, and usage', async () => {
  const { code, stdout } = await (await projectWithRuns({ runId: 'r1' })).signalbox('trace', 'r1');
  expect(code).toBe(0);
  expect(stdout).toMatch(/digesting.*digest refused.*digest migrations {2}substance 0\.\d\d.*delegating/s);
  expect(stdout).toContain('Only the Postgres schema is in scope');
  expect(stdout).toMatch(/Checked twice {2}delivered.*Checked twice {2}suppressed/s);
  expect(stdout).toContain('1,234 tokens (1200 in, 34 out)');
});

test('a run is found by its id, by a unique start of it, in any scope, or as the latest', async () => {
  const runs = [{ runId: 'job-1' }, { runId: 'job-10' }, { runId: 'other', scope: 'acme' }];
  const { json, signalbox } = await projectWithRuns(...runs);
  expect(await json('trace', 'job-1')).toMatchObject({ runId: 'job-1' });
  expect(await json('trace', 'ot')).toMatchObject({ runId: 'other', scope: 'acme' });
  expect(await json('trace')).toMatchObject({ runId: 'other' });
  expect(await signalbox('trace', 'job')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('fits 2 runs'),
  });
  expect((await signalbox('trace', 'other', '--scope', 'local')).code).toBe(2);
});

test('--follow says that a run is stalled, and prints each event once when another process resumes it', async () => {
  const { stall, start, signalbox, write } = projectWithTeam(stepping);
  await stall('r1');
  const stalled = 'stalled  No process holds the run. To go on: signalbox resume r1\n';
  expect((await signalbox('trace')).stdout).toContain(stalled);
  const follower = start(['trace', 'r1', '--follow']);
  await follower.until(stalled);
  write('go', '');
  await signalbox('resume', 'r1');
  const { code, stdout } = await follower.ended;
  expect(code).toBe(0);
  expect(stdout.replace(stalled, '')).toBe((await signalbox('trace')).stdout);
});

test('--follow with --json prints one event on each line', async () => {
  const { signalbox, json } = await projectWithRuns({ runId: 'r1' });
  const lines = (await signalbox('trace', '--follow', '--json')).stdout.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual((await json('trace')).events);
});
