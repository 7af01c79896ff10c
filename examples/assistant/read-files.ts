import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { NOTE_FILE } from './read-notes.js';

/** One file, or the notes in a folder, as text by relative path. */
export function readFiles(path: string): Record<string, string> {
  if (!existsSync(path)) throw new Error(`There is no file or folder ${path}.`);
  if (!statSync(path).isDirectory()) return { [basename(path)]: readText(path) };
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll(sep, '/'))
    .filter((name) => NOTE_FILE.test(name) && !/(?:^|\/)(?:\.|node_modules\/)/.test(name))
    .filter((name) => statSync(join(path, name), { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(names.sort().map((name) => [name, readText(join(path, name))]));
}

function readText(path: string): string {
  const bytes = readFileSync(path);
  const text = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');
  if (text.includes('\0')) throw new Error(`${path} holds NUL bytes. Save it as UTF-8 text.`);
  return text;
}
