import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { startModel } from '../adapters/ai/servers/start-model.js';
import { digestFor, planOf } from '../adapters/ai/teams.js';

const run = (...flags) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', 'bench/quality.ts', ...flags], {
    env: { ...process.env, NO_COLOR: '1' },
  });
const rowOf = (table, title) =>
  table
    .split('\n')
    .map((line) => line.split('│').map((cell) => cell.trim()))
    .find((cells) => cells[1] === title)
    .slice(2, -1)
    .map(Number);

test('the quality benchmark scores both ways of briefing, and counts each try at the gate', async () => {
  const { baseURL } = await startModel('compatible', [
    'It is either $84 or $70.',
    planOf([digestFor('billing', { inputs: ['the order'] })]),
    planOf([digestFor('billing')]),
    'You owe $84 for 7 mugs.',
  ]);

  const { stdout } = await run('--model', baseURL, '--name', 'test', '--tasks', '1');

  expect(rowOf(stdout, 'forwarded ticket')).toEqual([1, 0, 110]);
  expect(rowOf(stdout, 'team')).toEqual([1, 1, 330]);
  expect(rowOf(stdout, 'try 1')).toEqual([0, 1, 0]);
  expect(rowOf(stdout, 'try 2')).toEqual([1, 0, 0]);
  expect(stdout).toContain('Plans refused as unknown-input: 1');
});

test("a provider's failure ends the quality benchmark, and is not scored as a wrong answer", async () => {
  const { baseURL } = await startModel('compatible', ['84', { status: 401, text: 'The key is wrong.' }]);

  await expect(run('--model', baseURL, '--name', 'test', '--tasks', '1')).rejects.toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('The key is wrong.'),
  });
});
