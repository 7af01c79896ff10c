import { expect, test } from 'vitest';
import { keepProgress } from '../../../inspector/viewer/keep-progress.js';

test.each([
  [['Reading', ' the', ' log'], 'Reading the log'],
  [['Reading ', 'the ', 'log'], 'Reading the log'],
  [['Reading the log', 'Counting errors'], 'Counting errors'],
  [["I'll", ' look at the log', ' and count'], "I'll look at the log and count"],
  [[' The', ' lock', 'ed'], ' The locked'],
  [[' Reading the log', ' Counting errors'], ' Counting errors'],
  [['Scanning', '  one.sql', '  two.sql'], '  two.sql'],
  [['Scanning', ' file 1 of 2', ' file 2 of 2'], ' file 2 of 2'],
  [['Reading the log ', 'Counting errors'], 'Counting errors'],
])('the progress %j shows as %j', (pieces, text) => {
  const progress = keepProgress();
  for (const piece of pieces) progress.hear({ type: 'progress', runId: 'r', path: ['a'], text: piece });
  expect(progress.of('r')).toEqual([{ path: ['a'], text }]);
});

test('a long line keeps its start, and a long stream its end', () => {
  const progress = keepProgress();
  const say = (lane, text) => progress.hear({ type: 'progress', runId: 'r', path: [lane], text });
  say('line', `Start ${'x'.repeat(1000)}`);
  for (const piece of ['Start', ...Array(300).fill(' word'), ' end']) say('stream', piece);
  expect(progress.of('r').map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Start x{393}…$/),
    expect.stringMatching(/^….{395} end$/),
  ]);
});
