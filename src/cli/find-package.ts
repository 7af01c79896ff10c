import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

interface Manifest {
  name?: string;
  version: string;
  type?: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** The nearest `package.json` at or above a folder. */
export function findManifest(folder: string): (Manifest & { root: string }) | undefined {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return { ...JSON.parse(readFileSync(file, 'utf8').trim()), root: folder };
  return dirname(folder) === folder ? undefined : findManifest(dirname(folder));
}

/** This package, whether the command runs from its sources or from its build. */
export function findPackage(): Manifest & { root: string } {
  const manifest = findManifest(dirname(fileURLToPath(import.meta.url)));
  if (!manifest) throw new Error('The package.json of xstate-signalbox is missing. Install it again.');
  return manifest;
}

/** `@scope/name/deep.js` is in the package `@scope/name`. */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}
