import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratchFile } from '../durability/scratch.js';

const contents = `
  import { sqliteStore } from '../../src/adapters/sqlite/index.js';
  try {
    sqliteStore(':memory:');
  } catch ({ code, message }) {
    console.log(code, message);
  }`;

test('without libsql the entry still loads, and opening a store says what is missing', () => {
  // No node_modules folder is above a scratch file.
  const outfile = scratchFile('program.mjs');
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  buildSync({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: 'node', format: 'esm' });
  const { stdout } = spawnSync(process.execPath, [outfile], { encoding: 'utf8', env: {} });
  expect(stdout).toMatch(/^missing-dependency .*libsql.*postgresStore/);
});
