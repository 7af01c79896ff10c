import { symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test, vi } from 'vitest';
import { readAttachment } from '../../../src/cli/input/read-attachment.js';
import { warn } from '../../../src/cli/print.js';
import { project } from '../project.js';

vi.mock('../../../src/cli/print.js');
beforeEach(() => vi.clearAllMocks());

const TEXT = 'The café charges €5\r\nfor a \x1b[1mcoffee\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const read = (bytes) => readAttachment(project({ file: bytes }).path('file'));

test.each([
  ['UTF-8', TEXT],
  ['UTF-8 with a mark', `\ufeff${TEXT}`],
  ['UTF-16 from PowerShell', utf16(`\ufeff${TEXT}`)],
  ['big-endian UTF-16', utf16(`\ufeff${TEXT}`).swap16()],
  ['gzipped UTF-16', gzipSync(utf16(`\ufeff${TEXT}`))],
])('%s is read as the same text', async (_form, bytes) => {
  expect(await read(bytes)).toBe(TEXT);
  expect(warn).not.toHaveBeenCalled();
});

const LOG = 'INFO request served\n'.repeat(20_000);

test.each([
  ['one word', 'caf\xe9', 'café'],
  ['quotes and a euro sign', '\x93\x805\x94', '“€5”'],
  ['colours', '\x1b[1mJos\xe9\x1b[0m', '\x1b[1mJosé\x1b[0m'],
  ['one late accent', `${LOG}Jos\xe9`, `${LOG}José`],
])('Windows-1252 with %s is read with a warning', async (_kind, saved, text) => {
  expect(await read(Buffer.from(saved, 'latin1'))).toBe(text);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('Windows-1252'));
});

test('UTF-8 whose first accent comes late is still UTF-8', async () => {
  expect(await read(`${LOG}José`)).toBe(`${LOG}José`);
});

test.each([
  ['image/png', PNG.toString('latin1')],
  ['image/jpeg', '\xff\xd8\xff\xe1\0\x10Exif'],
  ['image/gif', 'GIF89a\x01\0\x01\0\x80\0\0'],
  ['image/webp', 'RIFF\n\0\0\0WEBPVP8 '],
  ['image/heic', '\0\0\0\x18ftypheic'],
  ['image/avif', '\0\0\0\x1cftypavif'],
  ['image/tiff', 'II*\0\x08\0\0\0'],
  ['image/bmp', 'BM:\0\0\0\0\0\0\x006\0\0\0'],
  ['application/pdf', '%PDF-1.7\n'],
  ['application/pdf', '\xef\xbb\xbf\r\n%PDF-1.4\n'],
])('%s is told by its content, and keeps every byte', async (mediaType, content) => {
  const bytes = Buffer.from(content, 'latin1');
  const expected = { type: 'file', mediaType, filename: 'file', data: bytes.toString('base64') };
  expect(await read(bytes)).toEqual(expected);
  expect(await read(gzipSync(bytes))).toEqual(expected);
});

test.each(['BMW sales', 'GIF89a is a format', 'It starts with %PDF-1.7', '<svg/>'])(
  '"%s" is text',
  async (text) => {
    expect(await read(text)).toBe(text);
  },
);

test('an empty file is empty text', async () => {
  expect(await read('')).toBe('');
});

test.each([
  ['a zip file', () => Buffer.from('PK\x03\x04\x14\0\0\0'), /is binary data.*a PDF, or a PNG/],
  [
    'an image that is too large in base64',
    () => Buffer.concat([PNG], 49 * 2 ** 20),
    /file, in base64.*64 MB/,
  ],
  ['UTF-16 without a mark', () => utf16(TEXT), /UTF-16 with a byte-order mark/],
  ['binary data without a NUL', () => Buffer.from('\x01\x02\xff\x03\xe9', 'latin1'), /is binary data/],
  ['a cut gzip file', () => gzipSync(TEXT).subarray(0, 20), /damaged gzip/],
  [
    'a gzip bomb',
    () => Buffer.concat(Array(500).fill(gzipSync(Buffer.alloc(2 ** 22, 'a')))),
    /once unzipped.*64 MB/,
  ],
])('%s is refused by name', async (_kind, bytes, message) => {
  await expect(read(bytes())).rejects.toThrow(message);
});

test('a folder gives its text files by path, and says which others it left out', async () => {
  const { path } = project({
    'secret.txt': 'outside',
    'logs/a.log.gz': gzipSync('a'),
    'logs/deep/b.log': 'b',
    'logs/.env': 'KEY=1',
    'logs/.git/config': 'x',
    'logs/node_modules/x.js': 'x',
    'logs/logo.png': PNG,
  });
  symlinkSync(path('secret.txt'), path('logs/link.txt'));
  expect(await readAttachment(path('logs'))).toEqual({ 'a.log.gz': 'a', 'deep/b.log': 'b' });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('link.txt, logo.png'));
});
