import { expect, test } from 'vitest';
import { file } from 'xstate-signalbox';
import { formatValue } from '../../../inspector/page/model/format.js';

test('the viewer shows a file by its name, type and size, at any depth', () => {
  const chart = file(new Uint8Array(5), { mediaType: 'image/png', filename: 'a.png' });
  expect(formatValue(chart)).toBe('a.png (image/png, 5 B)');
  expect(JSON.parse(formatValue({ charts: [chart] }))).toEqual({ charts: ['a.png (image/png, 5 B)'] });
});
