import * as z from 'zod/mini';
import { SignalboxError } from './error.js';
import { isRecord } from './json.js';
import { pastSizeLimit, sizeLimits } from './limits.js';

/** A file as JSON, made by {@link file}. It has the shape of the AI SDK's file part. */
export type FileValue = {
  type: 'file';
  mediaType: string;
  filename?: string;
  /** The bytes, in base64. */
  data: string;
};

/** What can be said of a file without showing its content. `size` is in bytes. */
export interface FileInfo {
  filename?: string;
  mediaType: string;
  size: number;
}

const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w.+-]{1,127}(?: ?;[ -~]{1,255})?$/;
const DATA_URL = /^data:([\w.+-]{1,127}\/[\w.+-]{1,127})?((?:;[^;,\s]{1,255}){0,8}),/i;
const NOT_BASE64 = /[^\w+/=\r\n-]/;
/** Few enough to pass as arguments, and a multiple of three so that no chunk is padded. */
const CHUNK_BYTES = 3 * 4096;

/** Strict, because a record with more fields is the user's own data, and showing it as a file would hide them. */
const fileSchema = z.strictObject({
  type: z.literal('file'),
  mediaType: z.string().check(z.regex(MEDIA_TYPE)),
  filename: z.optional(z.string()),
  data: z.string().check(z.refine((data) => !NOT_BASE64.test(data))),
});

/**
 * Makes a JSON value of an image, a PDF or any other file, for an attachment or an output.
 * Base64 makes it a third larger, and that size counts toward the limits.
 *
 * @example
 * const receipt = file(await readFile('receipt.png'), { mediaType: 'image/png', filename: 'receipt.png' });
 * await team.run({ ticket: 'Was I charged twice?', attachments: { receipt } });
 */
export function file(
  bytes: Uint8Array | ArrayBuffer,
  options: { mediaType: string; filename?: string },
): FileValue {
  const { mediaType, filename } = options ?? {};
  if (typeof mediaType !== 'string' || !MEDIA_TYPE.test(mediaType))
    throw invalid('mediaType must be a media type, such as image/png or application/pdf.');
  if (filename !== undefined && typeof filename !== 'string') throw invalid('filename must be a string.');
  const view = viewOf(bytes);
  if ((view.length * 4) / 3 > sizeLimits.attachments)
    throw pastSizeLimit('The file, in base64,', 'attachments');
  return { type: 'file', mediaType, ...(filename ? { filename } : {}), data: toBase64(view) };
}

/** Whether a value, such as an attachment, was made by {@link file}. */
export function isFile(value: unknown): value is FileValue {
  return isRecord(value) && value.type === 'file' && fileSchema.safeParse(value).success;
}

/** The name, type and size of a file or a `data:` URL, and `undefined` for any other value. */
export function fileInfo(value: unknown): FileInfo | undefined {
  if (isFile(value)) {
    const { filename, mediaType, data } = value;
    return { ...(filename ? { filename } : {}), mediaType, size: decodedSize(data) };
  }
  const header = typeof value === 'string' ? DATA_URL.exec(value) : null;
  if (!header) return undefined;
  const [{ length }, type = 'text/plain', parameters = ''] = header;
  const mediaType = type.toLowerCase();
  const data = header.input.slice(length);
  if (/;base64$/i.test(parameters))
    return NOT_BASE64.test(data) ? undefined : { mediaType, size: decodedSize(data) };
  // A URL is one line, so this is a text that only starts like one.
  if (data.trimEnd().includes('\n')) return undefined;
  return { mediaType, size: new TextEncoder().encode(data.replace(/%[\da-f]{2}/gi, '.')).length };
}

/** Such as `receipt.png (image/png, 12.3 kB)`. */
export function describeFile({ filename = 'file', mediaType, size }: FileInfo): string {
  return `${filename} (${mediaType}, ${formatSize(size)})`;
}

/**
 * A replacer for `JSON.stringify` that shows each file by its name, type and size. A `data:` URL that is
 * not base64 can be read as it is, so it is kept.
 */
export function abbreviateFile(_key: string, value: unknown): unknown {
  if (typeof value === 'string' && !/^data:[^,]*;base64,/i.test(value)) return value;
  const info = fileInfo(value);
  return info ? describeFile(info) : value;
}

function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} kB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function decodedSize(base64: string): number {
  return Math.floor((base64.replace(/[=\r\n]/g, '').length * 3) / 4);
}

/** It does not use `instanceof`, which fails for bytes that were made outside a sandbox. */
function viewOf(bytes: Uint8Array | ArrayBuffer): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (Object.prototype.toString.call(bytes) === '[object ArrayBuffer]') return new Uint8Array(bytes);
  throw invalid('bytes must be a Uint8Array, a Buffer or an ArrayBuffer. Read a path or a Blob first.');
}

/** Browsers and Temporal's sandbox have no `Buffer`. */
function toBase64(bytes: Uint8Array): string {
  const chunks: string[] = [];
  for (let from = 0; from < bytes.length; from += CHUNK_BYTES)
    chunks.push(btoa(String.fromCharCode(...bytes.subarray(from, from + CHUNK_BYTES))));
  return chunks.join('');
}

function invalid(problem: string): SignalboxError {
  return new SignalboxError('invalid-options', `file(): ${problem}`, { retryable: false });
}
