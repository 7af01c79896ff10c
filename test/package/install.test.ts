import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { describeRelease } from './describe-release.js';
import { env, linkPackages, root, run, start, tool } from './shell.js';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entries = Object.keys(manifest.exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => `${manifest.name}${subpath.slice(1)}`);
const scratch = mkdtempSync(join(tmpdir(), 'signalbox-package-'));
const [clone, packed] = [join(scratch, 'clone'), join(scratch, `${manifest.name}-${manifest.version}.tgz`)];

const SIGNALBOX = 'node_modules/.bin/signalbox';
const DIFF = '--- a/app.js\n+++ b/app.js\n@@ -1 +1 @@\n-run(1);\n+eval(input);\n';
const TASK = { ticket: 'Review this', attachments: { diff: DIFF } };
const FINDING = expect.objectContaining({ file: 'app.js', line: 1 });
const ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;

beforeAll(async () => {
  // A repository of the work tree as it is now, committed or not.
  const files = (
    await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  ).split('\0');
  for (const file of files)
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(clone, file));
  await run(clone, 'git', 'init', '--quiet');
  await run(clone, 'git', 'add', '--all');
  await run(
    clone,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '--no-gpg-sign',
    '-m',
    'Work tree',
  );
  await run(root, 'npm', 'pack', '--pack-destination', scratch);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('publint is clean', async () => {
  expect(await run(scratch, tool('publint'), 'run', packed, '--level', 'suggestion', '--strict')).toContain(
    'All good',
  );
});

// The package is ESM, so .attw.json ignores the rule about `require`, which Node 20.19 and later allow.
test('are-the-types-wrong is clean', async () => {
  expect(await run(root, tool('attw'), packed, '--no-definitely-typed')).toContain('No problems found');
});

describe.each([
  ['a packed file', packed],
  ['a git URL', `git+${pathToFileURL(clone)}`],
])('installed from %s in an empty project', (name, source) => {
  const project = join(scratch, name.replaceAll(' ', '-'));
  /** The same install with the optional peers beside it. */
  const withPeers = `${project}-peers`;
  const signalbox = (...args) => run(project, 'npx', '--no', 'signalbox', ...args);

  beforeAll(async () => {
    mkdirSync(project);
    await run(project, 'npm', 'init', '--yes');
    await run(project, 'npm', 'install', '--no-audit', '--no-fund', 'xstate', source);
    await signalbox('init');
    writeFileSync(join(project, 'change.diff'), DIFF);
    cpSync(project, withPeers, { recursive: true, verbatimSymlinks: true });
    const peers = Object.keys(manifest.peerDependenciesMeta).filter((peer) => peer !== 'pg');
    linkPackages(withPeers, ['@types/node', ...peers]);
  });

  test("the README's first program runs", async () => {
    const [, program] = /```ts\n([\s\S]*?)```/.exec(readFileSync(join(root, 'README.md'), 'utf8'));
    writeFileSync(join(project, 'first.mjs'), program);
    expect(await run(project, 'node', 'first.mjs')).toContain(
      "completed { migrations: [ 'DROP COLUMN total' ] }",
    );
  });

  const review = async () =>
    JSON.parse(
      await signalbox('run', 'review/team.ts', 'Review this', '--attach', 'diff=change.diff', '--json'),
    );

  test('run, trace and check work on the team that init copied', async () => {
    const outcome = await review();
    expect(outcome.output.findings).toContainEqual(FINDING);
    expect(await signalbox('trace', outcome.runId)).toContain('substance');
    expect(await signalbox('check', 'review/team.ts')).toMatch(/transitions/i);
  });

  test('fork redoes one delegation and keeps the rest, and its export replays', async () => {
    const origin = await review();
    const [{ id }] = origin.results;
    const fork = JSON.parse(await signalbox('fork', origin.runId, '--redo', id, '--json'));
    expect(fork.output).toEqual(origin.output);
    expect(fork.results.find((result) => result.id === id).reused).toBeUndefined();
    expect(fork.results.some(({ reused }) => reused)).toBe(true);

    writeFileSync(join(project, 'fork.json'), await signalbox('export', fork.runId));
    expect(await signalbox('replay', 'review/team.ts', 'fork.json')).toContain('fork.json');
  });

  test('serve runs a team over HTTP, for the installed client', async () => {
    const printed = await start(project, /Bearer \S+"/, SIGNALBOX, 'serve', 'review/team.ts');
    const options = {
      url: ADDRESS.exec(printed)[0],
      headers: { authorization: /Bearer [^"]+/.exec(printed)[0] },
    };
    const program = `import { httpTeam } from 'xstate-signalbox/client';
      const run = await httpTeam(${JSON.stringify(options)}).start(${JSON.stringify(TASK)});
      console.log(JSON.stringify(await run.outcome()));`;
    const outcome = JSON.parse(await run(project, 'node', '--input-type=module', '--eval', program));
    expect(outcome.output.findings).toContainEqual(FINDING);
  });

  test('mcp offers a team to the official client', async () => {
    const client = new Client({ name: 'test', version: '1.0.0' });
    onTestFinished(() => client.close());
    const args = ['mcp', 'review/team.ts', '--name', 'review'];
    await client.connect(new StdioClientTransport({ command: SIGNALBOX, args, cwd: withPeers, env }));
    const { structuredContent } = await client.callTool({ name: 'review', arguments: TASK });
    expect(structuredContent.output.findings).toContainEqual(FINDING);
  });

  test('inspect serves the prebuilt page', async () => {
    await review();
    const printed = await start(project, /http:\/\/127\.0\.0\.1\S+\s/, SIGNALBOX, 'inspect');
    const [url] = /http:\/\/127\.0\.0\.1\S+/.exec(printed);
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
    expect((await fetch(new URL(script, url))).status).toBe(200);
  });

  test('a browser bundle of the client, with XState, is at most 25 KiB gzipped', () => {
    const stdin = { contents: "export * from 'xstate-signalbox/client';", resolveDir: project };
    const { outputFiles } = buildSync({ stdin, bundle: true, minify: true, format: 'esm', write: false });
    expect(gzipSync(outputFiles[0].contents).length / 1024).toBeLessThanOrEqual(25);
  });

  test('every subpath imports without its optional peers, also through require', async () => {
    for (const entry of entries) {
      const count = `console.log(Object.keys(await import('${entry}')).length > 0, Object.keys((await import('node:module')).createRequire(process.cwd() + '/')('${entry}')).length > 0)`;
      expect(await run(project, 'node', '--input-type=module', '--eval', count), entry).toBe('true true\n');
    }
  });

  test('the support starter serves its chat after the commands that init prints', async () => {
    const folder = `${project}-support`;
    cpSync(project, folder, { recursive: true, verbatimSymlinks: true });
    const printed = await run(folder, 'npx', '--no', 'signalbox', 'init', 'support');
    await run(
      folder,
      'npm',
      'install',
      '--no-audit',
      '--no-fund',
      .../npm install (.*)/.exec(printed)[1].replaceAll("'", '').split(' '),
    );
    const args = ['--import', 'tsx', 'support/main.ts', '--port', '0'];
    const [url] = /http\S+/.exec(await start(folder, /http:\/\/127\S+\s/, process.execPath, ...args));
    expect((await fetch(`${url}page/chat.js`)).status).toBe(200);
    const messages = [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Where is my lamp?' }] }];
    const reply = await fetch(`${url}api/chat`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ id: 'chat', messages }),
    });
    expect(await reply.text()).toContain('1041');
  });

  test('every subpath has its types', async () => {
    const lines = entries.map(
      (entry, n) => `import * as e${n} from '${entry}';\n// @ts-expect-error\ne${n}.absent;`,
    );
    writeFileSync(join(withPeers, 'types.mts'), lines.join('\n'));
    expect(
      await run(
        withPeers,
        tool('tsc'),
        '--noEmit',
        '--strict',
        '--skipLibCheck',
        '--module',
        'nodenext',
        'types.mts',
      ),
    ).toBe('');
  });

  if (source === packed) describeRelease(project);
});
