import { expect, test } from 'vitest';
import { asking, projectWithTeam, stepping, wrongCall } from '../live-runs.js';

test('it ends a run that another process holds, and a stalled one without doing its work', async () => {
  const { hold, stall, json, read } = projectWithTeam(stepping);
  const holder = await hold('held');
  expect(await json('cancel', 'held')).toMatchObject({ status: 'cancelled' });
  expect(await holder.ended).toMatchObject({ code: 1, stdout: expect.stringContaining('cancelled') });

  await stall('stalled');
  expect(await json('cancel', 'stalled')).toMatchObject({ status: 'cancelled' });
  expect(read('calls')).toBe('first first ');
});

test('it takes only a whole id, exits with 0, and leaves an ended run as it is', async () => {
  const { wait, signalbox } = projectWithTeam(asking);
  await wait('job-10');
  expect(await signalbox('cancel', 'job-1')).toMatchObject(wrongCall('give its whole id'));
  const cancelled = { code: 0, stdout: expect.stringContaining('cancelled') };
  expect(await signalbox('cancel', 'job-10')).toMatchObject({ ...cancelled, stderr: '' });
  expect(await signalbox('cancel', 'job-10')).toMatchObject({
    ...cancelled,
    stderr: 'The run had already ended.\n',
  });
});
