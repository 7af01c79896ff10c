import { expect, test } from 'vitest';
import { asking, projectWithTeam, stepping, wrongCall } from './live-runs.js';
import { teamFile } from './project.js';

test('it lists the waiting, stalled and held runs that new code could not finish, and changes none', async () => {
  const { wait, stall, hold, write, signalbox, json } = projectWithTeam(asking);
  await wait('asks', '--scope', 'acme');
  write('team.ts', teamFile(`{ ${stepping} }`));
  await stall('dead');
  await hold('alive');
  const before = await json('runs');

  write('new.ts', teamFile('{ quick: () => 1 }'));
  const { code, stdout } = await signalbox('check', 'new.ts', '--open-runs');
  expect(code).toBe(1);
  expect(stdout).toMatch(/run asks · scope acme · waiting\n.*"count".*team-changed/);
  expect(stdout).toMatch(/run dead · scope local · stalled\n.*"slow"/);
  expect(stdout).toContain('run alive · scope local · running');
  expect(stdout).toContain('cannot finish 3 of 3 open runs');
  expect(await signalbox('answer', 'asks', 'q1=3', 'new.ts')).toMatchObject(wrongCall('team-changed'));

  write('new.ts', teamFile('{ quick: () => 1 }', `{ renamed: { slow: 'quick', count: 'quick' } }`));
  expect((await signalbox('check', 'new.ts', '--open-runs')).code).toBe(0);
  expect(await json('runs')).toEqual(before);
});

test('it creates no store, and names the teams whose runs it does not check', async () => {
  const { wait, write, signalbox, has } = projectWithTeam(asking);
  expect((await signalbox('check', 'team.ts', '--open-runs')).code).toBe(0);
  expect(has('.signalbox')).toBe(false);
  await wait('r1');
  write('other.ts', teamFile('{ a: () => 1 }', `{ name: 'other' }`));
  expect(await signalbox('check', 'other.ts', '--open-runs')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('other teams (release-check)'),
  });
});
