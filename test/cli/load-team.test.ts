import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { project } from './project.js';

const team = (answer) =>
  `createTeam({ name: 't', specialists: {}, coordinator: { digest: () => ({ answer: ${answer} }) } })`;
const esm = (sibling) => `import { createTeam } from 'xstate-signalbox';
import { word } from '${sibling}';
export default ${team('loaded')};
const loaded = await Promise.resolve(word);`;

test.each([
  ['team.ts', { type: 'module' }],
  ['team.ts', { type: 'commonjs' }],
  ['team.js', {}],
  ['team.mts', {}],
  ['team.mjs', {}],
])('%s loads with a sibling and top-level await under %j', async (file, manifest) => {
  const { json } = project({
    'package.json': JSON.stringify(manifest),
    'my teams #1/word.ts': `export const word: string = 'hello';`,
    [`my teams #1/${file}`]: esm('./word.js'),
  });
  expect(await json('run', `my teams #1/${file}`, 'Greet')).toMatchObject({ output: 'hello' });
});

test.each([
  [
    'team.js',
    `const { createTeam } = require('xstate-signalbox'); module.exports = ${team('typeof __dirname')};`,
  ],
  ['team.ts', `import { createTeam } from 'xstate-signalbox'; export default ${team('typeof __dirname')};`],
])('%s may use what only CommonJS has', async (file, source) => {
  const { json } = project({ 'package.json': '{}', [file]: source });
  expect(await json('run', file, 'Greet')).toMatchObject({ output: 'string' });
});

test.each([
  ['a syntax error', 'export default {{', /team\.ts:1:\d+/],
  [
    'a throw',
    `export {};\nthrow new Error('no key', { cause: 'unset' })`,
    /no key\n.*team\.ts:2.*\nCaused by: unset/,
  ],
  ['a missing package', `import 'not-installed';`, /not-installed/],
  ['a bad team', `import { createTeam } from 'xstate-signalbox'; createTeam({ name: 't' })`, /coordinator/],
  [
    'a named export',
    `import { createTeam } from 'xstate-signalbox'; export const crew = ${team(1)}`,
    /export default crew/,
  ],
])('%s in the team file is a wrong call that names the cause', async (_kind, source, message) => {
  const { code, stderr } = await project({ 'team.ts': source }).signalbox('run', 'team.ts', 'Greet');
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

test('a library that the store has loaded already still has its default export', async () => {
  const libsql = dirname(createRequire(import.meta.url).resolve('libsql'));
  const { json, path } = project({
    'team.ts': `import Database from 'libsql';
import { createTeam } from 'xstate-signalbox';
export default ${team(`new Database(':memory:').open`)};`,
  });
  mkdirSync(path('node_modules'));
  symlinkSync(libsql, path('node_modules/libsql'));
  const { runId } = await json('run', 'team.ts', 'Open it');
  expect(await json('fork', runId)).toMatchObject({ output: true });
});
