import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify, stripVTControlCharacters } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findUnprinted, listPages, readSnippets, writeSnippets } from './snippets.js';

const root = fileURLToPath(new URL('..', import.meta.url));
// Inside the checkout, so that the snippets find its packages.
const scratch = join(root, '.snippets');
const pages = listPages(root);
const read = (page) => readFileSync(join(root, page), 'utf8');
const snippets = readSnippets(root, scratch);

async function node(args, cwd) {
  const env = { ...process.env, TSX_TSCONFIG_PATH: join(root, 'tsconfig.json'), NO_COLOR: '1' };
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.stdout}\n${error.stderr}`);
  });
  return stripVTControlCharacters(stdout);
}

beforeAll(() => {
  rmSync(scratch, { recursive: true, force: true });
  writeSnippets(snippets);
  writeFileSync(
    join(scratch, 'tsconfig.json'),
    JSON.stringify({ extends: '../tsconfig.json', include: ['**/*'] }),
  );
  const config =
    "import base from '../vitest.config.ts';\nexport default { resolve: base.resolve, test: { testTimeout: 60_000 } };\n";
  writeFileSync(join(scratch, 'vitest.config.ts'), `// @ts-nocheck\n${config}`);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('every snippet compiles', async () => {
  expect(await node([join(root, 'node_modules/typescript/bin/tsc'), '-p', scratch], root)).toBe('');
}, 180_000);

test.each(snippets.filter(({ runs, isTest }) => runs && !isTest))(
  '$title runs, and prints what its comments say',
  async ({ path, code }) => {
    expect(findUnprinted(code, await node(['--import', 'tsx', path], dirname(path)))).toEqual([]);
  },
);

test('the snippets that are tests pass', async () => {
  const files = snippets.filter(({ runs, isTest }) => runs && isTest).map(({ path }) => path);
  const report = await node(
    [join(root, 'node_modules/vitest/vitest.mjs'), 'run', '--root', scratch, ...files],
    scratch,
  );
  expect(report).toContain(`Test Files  ${files.length} passed`);
}, 180_000);

test.each(pages)('the links of %s lead somewhere', (page) => {
  const targets = [
    ...read(page)
      .replace(/```[\s\S]*?```/g, '')
      .matchAll(/\]\((?!https?:|#)([^)#]+)/g),
  ].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
});

test('the README lists every page', () => {
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('a page that gives its team.ts to the command exports the team as the default', () => {
  const teamOf = (page) => snippets.find(({ title }) => title === `${page}: team.ts`)?.code;
  const used = pages.filter((page) => teamOf(page) && /signalbox \w+ .*team\.ts/.test(read(page)));
  expect(used).not.toEqual([]);
  expect(used.filter((page) => !teamOf(page).includes('export default'))).toEqual([]);
});
