import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Files, and the files of folders that are not hidden, as text by their path from the folder that they share. */
export function readFiles(paths: string[]): Record<string, string> {
  const files = paths.flatMap(listFiles).sort();
  let root = dirname(files[0] ?? '.');
  while (files.some((file) => relative(root, file).startsWith(`..${sep}`))) root = dirname(root);
  return Object.fromEntries(files.map((file) => [relative(root, file).replaceAll(sep, '/'), readText(file)]));
}

function listFiles(path: string): string[] {
  if (!existsSync(path)) throw new Error(`There is no file or folder ${path}.`);
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: 'utf8' })
    .filter((name) => !name.split(sep).some((part) => part.startsWith('.')))
    .map((name) => join(path, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

function readText(path: string): string {
  try {
    const saved = readFileSync(path);
    const bytes = saved[0] === 0x1f && saved[1] === 0x8b ? gunzipSync(saved) : saved;
    return legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${(error as Error).message}`);
  }
}
