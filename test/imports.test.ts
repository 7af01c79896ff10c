import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));

/** A folder imports only from those before it. The first seven make up the root entry. */
const LAYERS = [
  'src/values',
  'src/signals',
  'src/digest',
  'src/recall',
  'src/routes',
  'src/machines',
  'src/runtime',
  'src/index',
  'src/adapters',
  'src/testing',
  'inspector',
  'src/cli',
];
const layerOf = (path) => LAYERS.findIndex((layer) => path.startsWith(layer));
const isUpTo =
  (layer) =>
  ({ file }) =>
    layerOf(file) <= LAYERS.indexOf(layer);

const sourcesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => /\.tsx?$/.test(name) && !name.includes('node_modules'))
    .map((name) => ({
      file: `${folder}/${name.replaceAll('\\', '/')}`,
      text: readFileSync(join(root, folder, name), 'utf8'),
    }));

const importsIn = (sources) =>
  sources.flatMap(({ file, text }) =>
    [...text.matchAll(/(?:\bfrom |\bimport |\bimport\()'([^'\n]+)'/g)].map(([, name]) => ({
      file,
      name,
      target: name.startsWith('.')
        ? relative(root, join(root, dirname(file), name)).replaceAll('\\', '/')
        : undefined,
    })),
  );

const sources = [...sourcesIn('src'), ...sourcesIn('inspector')];
const imports = importsIn(sources);
const packagesUpTo = (layer) =>
  new Set(imports.filter(isUpTo(layer)).flatMap(({ name, target }) => (target ? [] : [name])));

test('every source file is in a layer', () => {
  expect(sources.filter(({ file }) => layerOf(file) < 0).map(({ file }) => file)).toEqual([]);
});

test('a folder imports only from those above it', () => {
  expect(imports.filter(({ file, target }) => target && layerOf(target) > layerOf(file))).toEqual([]);
});

test('signals, digest, recall and routes need only zod, and the root entry only xstate and zod', () => {
  expect(packagesUpTo('src/routes')).toEqual(new Set(['zod/mini']));
  expect(packagesUpTo('src/index')).toEqual(new Set(['zod/mini', 'xstate']));
});

test('the machines and what they rest on use no clock, timer or randomness', () => {
  const impure = /\b(Date\.now|new Date\(|setTimeout|setInterval|Math\.random|crypto\.|performance\.)/;
  expect(
    sources
      .filter(isUpTo('src/machines'))
      .filter(({ text }) => impure.test(text))
      .map(({ file }) => file),
  ).toEqual([]);
});

test('each example stands alone, on the public entries', () => {
  const strays = importsIn(sourcesIn('examples')).filter(
    ({ file, target }) => target && !target.startsWith(file.split('/', 2).join('/')),
  );
  expect(strays).toEqual([]);
});

test('no file imports itself through others, not even for a type', () => {
  const moduleOf = (path) => path.replace(/\.[jt]sx?$/, '');
  const targets = new Map(sources.map(({ file }) => [moduleOf(file), []]));
  for (const { file, target } of imports) if (target) targets.get(moduleOf(file)).push(moduleOf(target));

  const circles = [];
  const visited = new Set();
  const visit = (module, trail) => {
    if (trail.includes(module)) circles.push([...trail.slice(trail.indexOf(module)), module].join(' > '));
    if (visited.has(module)) return;
    visited.add(module);
    for (const target of targets.get(module) ?? []) visit(target, [...trail, module]);
  };
  for (const module of targets.keys()) visit(module, []);
  expect(circles).toEqual([]);
});

test('no private member of XState is used', () => {
  // Any member that starts with an underscore, and XState's own wherever they appear, as in a destructuring.
  const privateMember =
    /\._[a-z]\w*|\[['"`]_[a-z]\w*|\b(?:_(?:parent|relay|nodes|transitions|send|snapshot|actorScope|processingStatus)|idMap)\b/gi;
  const uses = sources.flatMap(({ file, text }) =>
    (text.match(privateMember) ?? []).map((use) => `${file}: ${use}`),
  );
  expect(uses).toEqual([]);
});
