import { expect, test } from 'vitest';
import { asking, projectWithTeam, stepping, wrongCall } from '../live-runs.js';

const obeying = (name) =>
  `{ digest: ({ task }) => task.corrections?.length ? { answer: task.corrections.join() } : { delegate: [brief('${name}')] } }`;

test('a correction reaches another process, whose view and trace show it as text', async () => {
  const { hold, signalbox, write } = projectWithTeam(stepping, obeying('slow'));
  const holder = await hold('r1');
  expect(await signalbox('steer', 'r1', 'Only read\x1b[2J main.ts')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('has taken the correction'),
  });
  write('go', '');
  for (const { stdout } of [await holder.ended, await signalbox('trace', 'r1')]) {
    expect(stdout).toContain('steered: Only read\\u001b[2J main.ts');
    expect(stdout).toContain('── steering');
  }
});

test('a waiting run goes on here with the correction, and a run that has ended takes none', async () => {
  const { wait, signalbox, json } = projectWithTeam(asking, obeying('count'));
  await wait('r1');
  expect(await signalbox('steer', 'r1', ' ')).toMatchObject(wrongCall('a correction'));
  expect(await signalbox('steer', 'r1', 'two', 'words')).toMatchObject(wrongCall('in quotes'));
  expect(await json('steer', 'r1', 'Skip it', 'team.ts')).toMatchObject({ output: 'Skip it' });
  expect(await signalbox('steer', 'r1', 'Too late')).toMatchObject(wrongCall('"r1" has ended'));
});
