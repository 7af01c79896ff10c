import { expect, test } from 'vitest';
import { project } from '../project.js';

const DIFF = 'diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-run(input);\n+eval(input);\n';

/** The arguments of the `signalbox` call that `init` printed. */
const printedCall = (stdout) =>
  /npx signalbox (.*)/
    .exec(stdout)[1]
    .match(/"[^"]*"|\S+/g)
    .map((word) => word.replaceAll('"', ''));

test.each(['assistant', 'incident', 'support'])(
  'the command printed for the %s starter completes',
  async (name) => {
    const { signalbox, json } = project({ 'package.json': '{}' });
    const { stdout } = await signalbox('init', name);
    expect(await json(...printedCall(stdout))).toMatchObject({ status: 'completed' });
  },
);

test('the default starter reviews a diff, and a second review recalls the first', async () => {
  const { signalbox, pipe, json } = project({ 'package.json': '{}' });
  const { stdout } = await signalbox('init');
  expect(stdout).toMatch(/npm install .*@secretlint\/core@\d/);
  expect(await pipe(DIFF, ...printedCall(stdout))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('a.js'),
  });
  const [{ runId }] = await json('runs');
  expect((await pipe(DIFF, ...printedCall(stdout))).stdout).toMatch(
    new RegExp(`recalled .* from run ${runId}`),
  );
});

test('it never overwrites, and takes another folder', async () => {
  const { signalbox, read, has } = project({ 'package.json': '{"type":"module"}', 'review/team.ts': 'mine' });
  expect((await signalbox('init')).code).toBe(2);
  expect(read('review/team.ts')).toBe('mine');
  expect((await signalbox('init', 'review', 'teams/second')).code).toBe(0);
  expect([has('teams/second/team.ts'), has('teams/second/package.json')]).toEqual([true, false]);
});
