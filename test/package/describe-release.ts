// The fixture is the manual and the starters of release 0.1, and is never written again. It was made with:
//   git archive 7275be2 README.md 'docs/*.md' examples/review examples/assistant examples/incident | gzip -9n
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { findUnprinted, readSnippets, writeSnippets } from '../snippets.js';
import { linkPackages, root, run, tool } from './shell.js';

/** What the release's manual tells users to install themselves. */
const SNIPPET_PACKAGES = [
  '@ai-sdk/mcp',
  '@ai-sdk/openai',
  '@ai-sdk/openai-compatible',
  '@modelcontextprotocol/server-filesystem',
  '@opentelemetry/api',
  '@opentelemetry/context-async-hooks',
  '@opentelemetry/sdk-trace-base',
  '@statelyai/inspect',
  ...['activity', 'client', 'common', 'worker', 'workflow'].map((name) => `@temporalio/${name}`),
  ...['node', 'pg', 'react', 'semver'].map((name) => `@types/${name}`),
  '@xstate/react',
  'ai',
  'fast-check',
  'pg',
  'react',
  'tsx',
  'vitest',
];

/** Each with a task for the command, arguments for its own program, and a part of the right answer to both. */
const STARTERS = [
  {
    name: 'review',
    task: ['Review this', '--attach', 'diff=change.diff'],
    args: ['--diff', 'change.diff'],
    answer: 'app.js',
  },
  {
    name: 'assistant',
    task: ['When does Falcon launch?', '--attach', 'notes=examples/assistant/sample'],
    args: ['--sample', 'When does Falcon launch?'],
    answer: '12 May',
  },
  {
    name: 'incident',
    task: ['Checkout is down', '--attach', 'logs=examples/incident/sample'],
    args: ['--sample'],
    answer: 'Card vault certificate expired',
  },
];

/** What users made with release 0.1, on the package that is installed in `project`, beside a `change.diff`. */
export function describeRelease(project: string) {
  const release = `${project}-release`;
  const withPackages = `${project}-snippets`;
  mkdirSync(release);
  execFileSync('tar', ['-xzf', join(root, 'test/package/fixtures/release-0.1.tar.gz'), '-C', release]);
  const snippets = readSnippets(release, join(withPackages, 'snippets'));

  async function passInVitest(files: string[]) {
    const report = await run(withPackages, tool('vitest'), 'run', '--testTimeout', '120000', ...files);
    expect(report).toContain(`Test Files  ${files.length} passed`);
  }

  describe('with what users made with release 0.1', () => {
    beforeAll(async () => {
      cpSync(project, release, { recursive: true, verbatimSymlinks: true });
      await run(release, 'npm', 'pkg', 'set', 'type=module');
      cpSync(release, withPackages, { recursive: true, verbatimSymlinks: true });
      linkPackages(withPackages, SNIPPET_PACKAGES);
      writeSnippets(snippets);
    });

    test.each(STARTERS)(
      'the $name starter runs with no library but those of the package',
      async ({ name, task, args, answer }) => {
        const command = ['--no', 'signalbox', 'run', `examples/${name}/team.ts`, ...task, '--json'];
        const outcome = JSON.parse(await run(release, 'npx', ...command));
        expect(outcome.status).toBe('completed');
        expect(JSON.stringify(outcome.output)).toContain(answer);
        expect(await run(release, tool('tsx'), `examples/${name}/main.ts`, ...args)).toContain(answer);
      },
    );

    test('the snippets and the starters compile', async () => {
      const compilerOptions = {
        target: 'es2023',
        module: 'nodenext',
        types: ['node'],
        strict: true,
        noUncheckedIndexedAccess: true,
        skipLibCheck: true,
        jsx: 'react-jsx',
        noEmit: true,
      };
      writeFileSync(
        join(withPackages, 'tsconfig.json'),
        JSON.stringify({ compilerOptions, include: ['snippets', 'examples'] }),
      );
      expect(snippets).toHaveLength(38);
      expect(await run(withPackages, tool('tsc'))).toBe('');
    });

    test.each(snippets.filter(({ runs, isTest }) => runs && !isTest))(
      '$title runs, and prints what its comments say',
      async ({ path, code }) => {
        expect(findUnprinted(code, await run(dirname(path), 'node', '--import', 'tsx', path))).toEqual([]);
      },
    );

    test('the snippets that are tests pass', () =>
      passInVitest(snippets.filter(({ runs, isTest }) => runs && isTest).map(({ path }) => path)));

    test('the frozen SQLite files open whole', async () => {
      cpSync(join(root, 'test'), join(withPackages, 'test'), { recursive: true });
      await passInVitest(['test/durability/packed-sqlite.test.ts']);
    });
  });
}
