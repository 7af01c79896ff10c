import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { findPackage, packageOf } from './find-package.js';

/** Imports a TypeScript or JavaScript file and the files that it imports, however its project is set up. */
export async function importScript<Exports>(file: string): Promise<Exports> {
  const path = resolve(file);
  const { createJiti } = await import('jiti');
  const options = { interopDefault: false, tsconfigPaths: true, jsx: true, sourceMaps: true };
  process.setSourceMapsEnabled(true);
  return createJiti(path, { ...options, virtualModules: providedModules(path) }).import<Exports>(path);
}

/**
 * The modules that the script gets from the command: Signalbox, and any dependency of Signalbox that the script
 * cannot resolve. After a linked, global or pnpm install, the project cannot resolve the starters' libraries.
 */
function providedModules(script: string): Record<string, unknown> {
  const { name, dependencies, optionalDependencies } = findPackage();
  const libraries = { ...dependencies, ...optionalDependencies };
  const [ours, theirs] = [createRequire(import.meta.url), createRequire(script)];
  const isMissing = (specifier: string) => {
    try {
      return !theirs.resolve(specifier);
    } catch {
      return true;
    }
  };
  const isProvided = (specifier: string) => {
    const library = packageOf(specifier);
    return (
      library === name ||
      ((library === 'xstate' || Object.hasOwn(libraries, library)) && isMissing(specifier))
    );
  };
  // jiti takes a CommonJS library that is loaded already, such as the store's driver, without its default export.
  const isLoaded = (specifier: string) =>
    /^[@a-z]/i.test(specifier) && !isMissing(specifier) && theirs.resolve(specifier) in theirs.cache;
  const load = (specifier: string) => (isProvided(specifier) ? ours : theirs)(specifier);
  return new Proxy(
    {},
    {
      has: (_, specifier) => isProvided(String(specifier)) || isLoaded(String(specifier)),
      get: (_, specifier) => asImported(load(String(specifier))),
    },
  );
}

/** `import` expects the exports of a CommonJS module to be its default export too. */
const asImported = (exports: object) =>
  'default' in Object(exports)
    ? exports
    : new Proxy(Object(exports), { get: (target, name) => (name === 'default' ? exports : target[name]) });
