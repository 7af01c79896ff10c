import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { describeFile, file, fileInfo } from '../../src/values/file.js';

const png = { mediaType: 'image/png', filename: 'a.png' };

test.each([0, 1, 2, 3, 4, 5, 100_001])(
  'a file of %i bytes holds them in base64 and knows its size',
  (size) => {
    const bytes = randomBytes(size);
    const value = file(bytes, png);
    expect(value).toEqual({ type: 'file', ...png, data: bytes.toString('base64') });
    expect(fileInfo(JSON.parse(JSON.stringify(value)))).toEqual({ ...png, size });
  },
);

test('a file takes an ArrayBuffer, or only the part of one that a view shows', () => {
  const bytes = new TextEncoder().encode('abcdef');
  expect(atob(file(bytes.buffer, png).data)).toBe('abcdef');
  expect(atob(file(bytes.subarray(2, 4), png).data)).toBe('cd');
});

test.each([
  ['a.png', png, 'bytes must be'],
  [new Blob(['a']), png, 'bytes must be'],
  [new Uint8Array(1), undefined, 'mediaType must be'],
  [new Uint8Array(1), { mediaType: 'png' }, 'mediaType must be'],
  [new Uint8Array(1), { ...png, filename: 1 }, 'filename must be'],
  [new Uint8Array(49 * 2 ** 20), png, 'size limit of 64 MB'],
])('bad input %# is refused by name', (bytes, options, message) => {
  expect(() => file(bytes, options)).toThrow(message);
});

test.each([
  ['data:image/PNG;base64,YWJjZA==', 'file (image/png, 4 B)'],
  ['data:text/csv;charset=utf-8,a%2Cb', 'file (text/csv, 3 B)'],
  ['data:,é', 'file (text/plain, 2 B)'],
  [`data:application/pdf;base64,${'A'.repeat(2 ** 22)}`, 'file (application/pdf, 3.0 MB)'],
])('data URL %# is described by its type and size', (url, description) => {
  expect(describeFile(fileInfo(url))).toBe(description);
});

test.each([
  'data: {"event": 1, "more": 2}',
  'data:,first\nsecond',
  'data:image/png;base64,AAAA is what I got',
  { type: 'file', path: 'a.png' },
  { type: 'file', mediaType: 'text/plain', data: 'not base64!' },
  { ...file(new Uint8Array(1), png), owner: 'Ann' },
  null,
])('%j is no file', (value) => {
  expect(fileInfo(value)).toBeUndefined();
});
