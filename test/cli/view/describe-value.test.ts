import { expect, test, vi } from 'vitest';
import { file } from 'xstate-signalbox';
import { describeValue } from '../../../src/cli/view/describe-value.js';

vi.hoisted(() => vi.stubEnv('NO_COLOR', '1'));

test('an object is an outline, and a list of like rows is a table', () => {
  const findings = [
    { file: 'a.ts', line: 7 },
    { file: 'src/b.ts', line: 12 },
  ];
  expect(describeValue({ note: 'two\nlines', findings, mixed: [null, { deep: [] }] })).toEqual([
    'note:',
    '  two',
    '  lines',
    'findings:',
    '  file      line',
    '  a.ts      7',
    '  src/b.ts  12',
    'mixed:',
    '  - null',
    '  - deep: []',
  ]);
});

test('a file or a base64 URL is shown by its name, type and size', () => {
  const chart = file(new Uint8Array(2048), { mediaType: 'image/png', filename: 'a\x1b.png' });
  const shown = 'a\\u001b.png (image/png, 2.0 kB)';
  expect(describeValue(chart)).toEqual([shown]);
  expect(describeValue({ charts: [chart], url: 'data:image/gif;base64,AAAA', text: 'data:,hi' })).toEqual([
    'charts:',
    `  - ${shown}`,
    'url: file (image/gif, 3 B)',
    'text: data:,hi',
  ]);
});
