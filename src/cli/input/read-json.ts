import { createReadStream, statSync } from 'node:fs';
import { usageError } from '../command.js';
import { notText, readText } from './decode-text.js';

/** Reads a JSON file. Each failure is a usage error that names the file. */
export async function readJsonFile(path: string): Promise<unknown> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw usageError(`There is no file at ${path}.`);
  const text = await readText(createReadStream(path), path, 'recording');
  if (text === undefined) throw notText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw usageError(`${path} is damaged, or is not JSON: ${(error as Error).message}`);
  }
}
