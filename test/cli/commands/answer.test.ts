import { expect, test } from 'vitest';
import { asking, projectWithTeam, stepping, wrongCall } from '../live-runs.js';

test('an answer to a waiting run takes the run, and goes on to its outcome', async () => {
  const { wait, signalbox } = projectWithTeam(asking);
  await wait('job-1');
  expect(await signalbox('answer', 'job', 'q1=3')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/q1 answered: 3.*completed/s),
  });
});

test('an answer reaches a run that another process holds, which takes no second answer', async () => {
  const { hold, signalbox, json, write } = projectWithTeam(`${asking}, ${stepping}`);
  const holder = await hold('r1');
  expect(await signalbox('answer', 'r1', 'q1=many')).toMatchObject(wrongCall('invalid-answer'));
  expect(await signalbox('answer', 'r1', 'q1=3')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('has taken the answer to q1. Its status is running.'),
  });
  expect(await json('answer', 'r1', 'q1=3')).toMatchObject({ runId: 'r1', status: 'running' });
  expect(await signalbox('answer', 'r1', 'q1=4')).toMatchObject(wrongCall('already-answered'));
  write('go', '');
  expect(await holder.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('q1 answered: 3') });
});

test('a wrong run, scope, question or answer is named, and the question stays open', async () => {
  const { wait, signalbox, json } = projectWithTeam(asking);
  await wait('r1');
  for (const [args, message] of [
    [['r2', 'q1=3'], 'no run "r2"'],
    [['r1', 'q1=3', '--scope', 'acme'], 'the scope "acme"'],
    [['r1', 'q9=3'], 'no open question "q9"'],
    [['r1', 'q1', '3'], 'ID=VALUE, as in q1=true, not "q1"'],
    [['r1', 'q1=many'], 'The answer to q1 was refused'],
  ])
    expect(await signalbox('answer', ...args)).toMatchObject(wrongCall(message));
  expect(await json('trace')).toMatchObject({ status: 'waiting', outcome: { questions: [{ id: 'q1' }] } });
});

test('a stalled run that refuses an answer is given back, and can still be answered', async () => {
  const { stall, signalbox, json, write } = projectWithTeam(`${asking}, ${stepping}`);
  await stall('r1');
  write('go', '');
  expect(await signalbox('answer', 'r1', 'q1=many')).toMatchObject(wrongCall('invalid-answer'));
  expect(await json('answer', 'r1', 'q1=3')).toMatchObject({ output: { count: 3, slow: 'both steps done' } });
});
