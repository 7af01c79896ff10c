import { expect, test } from 'vitest';
import { asking, projectWithTeam, stepping } from './live-runs.js';

test('SIGTERM lets a step finish, says how to go on, and resumes no other run', async () => {
  const { hold, stall, write, read, json } = projectWithTeam(stepping);
  await stall('other');
  const before = await json('trace', 'other');
  write('calls', '');
  const { child, until, ended } = await hold('r1', '--scope', 'acme');
  child.kill('SIGTERM');
  await until('Stopping', 'stderr');
  write('go', '');
  expect(await ended).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('To go on: signalbox resume r1 --scope acme'),
  });
  expect(read('calls')).toBe('first ');
  expect(await json('trace', 'other')).toEqual(before);

  expect(await json('resume', 'r1')).toMatchObject({ status: 'completed' });
  expect(read('calls')).toBe('first last ');
});

test('a run that an answer took is drained too, and --json gives its suspended outcome', async () => {
  const members = stepping.replace(
    'progress }) => {',
    `progress, ask }) => { await ask('go', { text: 'Go?' });`,
  );
  const { wait, start, write, has } = projectWithTeam(members);
  await wait('r1');
  const { child, until, ended } = start(['answer', 'r1', 'q1=true', '--json']);
  await expect.poll(() => has('calls'), { timeout: 120_000 }).toBe(true);
  child.kill('SIGTERM');
  await until('Stopping', 'stderr');
  write('go', '');
  const { stdout, stderr } = await ended;
  expect(JSON.parse(stdout)).toMatchObject({ status: 'failed', reason: { code: 'suspended' } });
  expect(stderr).toContain('signalbox resume r1');
});

test('SIGTERM at a question leaves the run waiting', async () => {
  const { start, json } = projectWithTeam(asking);
  const { child, until, ended } = start(['run', 'team.ts', 'Ship?'], { terminal: true });
  await until('Ctrl-D leaves it');
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining('--answer q1=VALUE') });
  expect(await json('runs')).toMatchObject([{ status: 'waiting' }]);
});
