import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { pastSizeLimit, type SizeLimit, sizeLimits } from '../../values/limits.js';
import { usageError } from '../command.js';
import { warn } from '../print.js';

/** How many bytes are examined to detect binary data. Git examines the same amount. */
const SAMPLE = 8000;
const MAX_CONTROL_SHARE = 0.02;

/** Reads a file or a pipe as text. Gives `undefined` for binary data, and stops reading at the limit. */
export async function readText(
  source: AsyncIterable<Buffer>,
  name: string,
  limit: SizeLimit,
): Promise<string | undefined> {
  return decodeText(await readBytes(source, name, limit), name, limit);
}

/** The bytes of a file or a pipe, gunzipped if need be. It stops at the first chunk past the limit. */
export async function readBytes(
  source: AsyncIterable<Buffer>,
  name: string,
  limit: SizeLimit,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > sizeLimits[limit]) return Buffer.concat(chunks);
  }
  const bytes = Buffer.concat(chunks);
  return bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzip(bytes, name, limit) : bytes;
}

/** Gives `undefined` for binary data of any size, and refuses text that is past the limit. */
export function decodeText(bytes: Buffer, name: string, limit: SizeLimit): string | undefined {
  const utf16 = findUtf16(bytes);
  if (isBinary(new TextDecoder(utf16 ?? 'utf-8').decode(bytes.subarray(0, SAMPLE)))) return undefined;
  if (bytes.length > sizeLimits[limit]) throw pastSizeLimit(name, limit);
  if (utf16 || isUtf8(bytes)) return new TextDecoder(utf16).decode(bytes);
  warn(`${name} is not all UTF-8. The lines that are not were read as Windows-1252.`);
  return decodeByLine(bytes);
}

export function notText(name: string): Error {
  return usageError(
    `${name} is binary data, with NUL or other control bytes. It must be text, in UTF-8 or UTF-16, gzipped or not.`,
  );
}

function gunzip(bytes: Buffer, name: string, limit: SizeLimit): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: sizeLimits[limit] });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw pastSizeLimit(`${name}, once unzipped,`, limit);
    throw usageError(`${name} is a damaged gzip file: ${message}.`);
  }
}

/** Detects UTF-16 by its byte-order mark, or by the zero byte that each ASCII character has in UTF-16. */
function findUtf16(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, SAMPLE);
  const zeroShare = (side: number) =>
    sample.filter((byte, at) => byte === 0 && at % 2 === side).length / (sample.length / 2);
  if (zeroShare(1) > 0.7 && zeroShare(0) < 0.1) return 'utf-16le';
  return zeroShare(0) > 0.7 && zeroShare(1) < 0.1 ? 'utf-16be' : undefined;
}

/**
 * Data with a NUL is binary. Invalid UTF-8 may be text in an old encoding, so it is binary only if it also has many
 * control codes.
 */
function isBinary(sample: string): boolean {
  if (sample.includes('\0') || sample.startsWith('%PDF-')) return true;
  const controls = sample.match(/[^\P{Cc}\s]/gu)?.filter((mark) => mark !== '\u001b').length ?? 0;
  return sample.includes('\ufffd') && controls > sample.length * MAX_CONTROL_SHARE;
}

/** Decodes each line separately, because a UTF-8 diff or log often has a few lines in an old encoding. */
function decodeByLine(bytes: Buffer): string {
  const windows = new TextDecoder('windows-1252');
  const lines = bytes.toString('latin1').split('\n');
  return lines
    .map((line) => Buffer.from(line, 'latin1'))
    .map((line) =>
      // Unless it streams, Node 20 decodes this encoding as Latin-1, which has no quotes or euro sign.
      isUtf8(line) ? line.toString() : windows.decode(line, { stream: true }),
    )
    .join('\n')
    .replace(/^\ufeff/, '');
}
