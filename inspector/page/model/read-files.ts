import { type FileValue, file } from '../../../src/values/file.js';

/** One file gives its text, an image or a PDF. Several give an object by file name, as a folder does with `--attach`. */
export async function readFiles(files: File[]): Promise<unknown> {
  const values = await Promise.all(files.map(async (one) => [one.name, await readFile(one)] as const));
  return values.length === 1 ? values[0]?.[1] : Object.fromEntries(values);
}

async function readFile(chosen: File): Promise<string | FileValue> {
  const { name: filename, type: mediaType } = chosen;
  const bytes = await chosen.arrayBuffer();
  if (/^image\/(?!svg)|^application\/pdf$/.test(mediaType)) return file(bytes, { mediaType, filename });
  const refusal = `${filename} is not UTF-8 text, an image or a PDF. Save it as UTF-8, and attach it again.`;
  // UTF-16 without a byte order mark is valid UTF-8, full of NUL bytes.
  if (new Uint8Array(bytes).includes(0)) throw new Error(refusal);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(refusal, { cause });
  }
}
