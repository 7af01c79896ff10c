import { createReadStream, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { SignalboxError } from '../../values/error.js';
import { type FileValue, file } from '../../values/file.js';
import { pastSizeLimit, sizeLimits } from '../../values/limits.js';
import { usageError } from '../command.js';
import { warn } from '../print.js';
import { decodeText, readBytes, readText } from './decode-text.js';
import { detectMediaType } from './detect-media-type.js';

const MAX_NAMED = 5;

/** A file's text, an image or a PDF, or a folder's text files as an object of relative path to text. */
export async function readAttachment(given: string): Promise<string | FileValue | Record<string, string>> {
  // Only bash expands the tilde in `name=~/path`, so it is expanded here.
  const path = given.replace(/^~(?=$|\/)/, homedir);
  try {
    if (statSync(path).isDirectory()) return await readFolder(path);
    return await readTextOrFile(createReadStream(path), path, basename(path).replace(/\.gz$/i, ''));
  } catch (error) {
    if (error instanceof SignalboxError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw usageError(
      `Cannot attach ${path}: ${code === 'ENOENT' ? 'there is no such file or folder' : message}.`,
    );
  }
}

/** `name` is what an error calls the source. */
export async function readTextOrFile(
  source: AsyncIterable<Buffer>,
  name: string,
  filename?: string,
): Promise<string | FileValue> {
  const bytes = await readBytes(source, name, 'attachments');
  const mediaType = detectMediaType(bytes);
  if (mediaType) {
    if ((bytes.length * 4) / 3 > sizeLimits.attachments)
      throw pastSizeLimit(`${name}, in base64,`, 'attachments');
    return file(bytes, { mediaType, filename });
  }
  const text = decodeText(bytes, name, 'attachments');
  if (text !== undefined) return text;
  throw usageError(
    `${name} is binary data, with NUL or other control bytes. It must be text in UTF-8 or in UTF-16 with a byte-order mark, a PDF, or a PNG, JPEG, GIF, WebP, HEIC, AVIF, TIFF or BMP image.`,
  );
}

async function readFolder(root: string): Promise<Record<string, string>> {
  const texts = new Map<string, string>();
  const skipped: string[] = [];
  let size = 0;
  for (const { path, isFile } of walk(root)) {
    const fullPath = join(root, path);
    // A link is not followed, since it may lead to a file that was never meant to be shared.
    const text = isFile ? await readText(createReadStream(fullPath), fullPath, 'attachments') : undefined;
    if (text === undefined) skipped.push(path);
    else texts.set(path, text);
    size += text?.length ?? 0;
    if (size > sizeLimits.attachments) throw pastSizeLimit(`The folder ${root}`, 'attachments');
  }
  if (skipped.length > 0) {
    const more = skipped.length > MAX_NAMED ? ` and ${skipped.length - MAX_NAMED} more` : '';
    warn(`Left out of ${root}, as links or binary data: ${skipped.slice(0, MAX_NAMED).join(', ')}${more}`);
  }
  return Object.fromEntries(texts);
}

/** Lists the files in the same order, and with the same slashes, on every system. */
function* walk(root: string, folder = ''): Generator<{ path: string; isFile: boolean }> {
  const entries = readdirSync(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) yield* walk(root, `${folder}${entry.name}/`);
    else yield { path: folder + entry.name, isFile: entry.isFile() };
  }
}
