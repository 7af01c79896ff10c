import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { pastSizeLimit, type SizeLimit, sizeLimits } from '../../values/limits.js';
import { usageError } from '../command.js';
import { warn } from '../print.js';

/** How many characters are examined to detect binary data. Git examines as many bytes. */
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
  const text = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  const isLegacy = !isUtf8(bytes) && !getBOMEncoding(bytes);
  if (isBinary(text.slice(0, SAMPLE), isLegacy)) return undefined;
  if (bytes.length > sizeLimits[limit]) throw pastSizeLimit(name, limit);
  if (isLegacy) warn(`${name} is not valid UTF-8, so it was read as Windows-1252.`);
  return text;
}

export function notText(name: string): Error {
  return usageError(
    `${name} is binary data, with NUL or other control bytes. It must be text, in UTF-8 or in UTF-16 with a byte-order mark, gzipped or not.`,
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

/**
 * Data with a NUL is binary. Invalid UTF-8 may be text in an old encoding, so it is binary only if it also has many
 * control codes.
 */
function isBinary(sample: string, isLegacy: boolean): boolean {
  if (sample.includes('\0') || sample.startsWith('%PDF-')) return true;
  const controls = sample.match(/[^\P{Cc}\s]/gu)?.filter((mark) => mark !== '\u001b').length ?? 0;
  return isLegacy && controls > sample.length * MAX_CONTROL_SHARE;
}
