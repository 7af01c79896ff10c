import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entries = Object.keys(manifest.exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => `${manifest.name}${subpath.slice(1)}`);
const scratch = mkdtempSync(join(tmpdir(), 'signalbox-package-'));
const [clone, packed] = [join(scratch, 'clone'), join(scratch, `${manifest.name}-${manifest.version}.tgz`)];

// As in a user's shell: nothing of the npm script that started the tests, and none of this checkout's programs.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(?!config_(registry|cache|userconfig|globalconfig))|INIT_CWD|VITEST|NODE_ENV)/.test(name),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.startsWith(root))
  .join(':');

async function run(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).catch(
    (error) => {
      throw new Error(`${program} ${args.join(' ')} failed:\n${error.stdout}\n${error.stderr}`);
    },
  );
  return stdout;
}
const tool = (name) => join(root, 'node_modules/.bin', name);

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
  const signalbox = (...args) => run(project, 'npx', '--no', 'signalbox', ...args);

  beforeAll(async () => {
    mkdirSync(project);
    await run(project, 'npm', 'init', '--yes');
    await run(project, 'npm', 'install', '--no-audit', '--no-fund', 'xstate', source);
  });

  test("the README's first program runs", async () => {
    const [, program] = /```ts\n([\s\S]*?)```/.exec(readFileSync(join(root, 'README.md'), 'utf8'));
    writeFileSync(join(project, 'first.mjs'), program);
    expect(await run(project, 'node', 'first.mjs')).toContain(
      "completed { migrations: [ 'DROP COLUMN total' ] }",
    );
  });

  test('init, run, trace and check work', async () => {
    await signalbox('init');
    writeFileSync(
      join(project, 'change.diff'),
      '--- a/app.js\n+++ b/app.js\n@@ -1 +1 @@\n-run(1);\n+eval(input);\n',
    );
    const outcome = JSON.parse(
      await signalbox('run', 'review/team.ts', 'Review this', '--attach', 'diff=change.diff', '--json'),
    );
    expect(outcome.output.findings).toContainEqual(expect.objectContaining({ file: 'app.js', line: 1 }));
    expect(await signalbox('trace', outcome.runId)).toContain('substance');
    expect(await signalbox('check', 'review/team.ts')).toMatch(/transitions/i);
  });

  test('inspect serves the prebuilt page', async () => {
    const server = spawn(join(project, 'node_modules/.bin/signalbox'), ['inspect'], { cwd: project, env });
    try {
      let printed = '';
      for (const stream of [server.stdout, server.stderr])
        stream.on('data', (text) => {
          printed += text;
        });
      await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/http:\/\/127\.0\.0\.1\S+\s/);
      const url = /http:\/\/127\.0\.0\.1\S+/.exec(printed)[0];
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
      expect((await fetch(new URL(script, url))).status).toBe(200);
    } finally {
      if (server.kill()) await once(server, 'exit');
    }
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
    const server = spawn(process.execPath, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'inherit'] });
    try {
      const [url] = /http\S+/.exec((await once(server.stdout, 'data'))[0]);
      expect((await fetch(`${url}page/chat.js`)).status).toBe(200);
      const messages = [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Where is my lamp?' }] }];
      const body = JSON.stringify({ id: 'chat', messages });
      const reply = await fetch(`${url}api/chat`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body,
      });
      expect(await reply.text()).toContain('1041');
    } finally {
      if (server.kill()) await once(server, 'exit');
    }
  });

  test('every subpath has its types', async () => {
    const types = [
      '@types/node',
      ...Object.keys(manifest.peerDependenciesMeta).filter((peer) => peer !== 'pg'),
    ];
    for (const name of types) {
      mkdirSync(join(project, 'node_modules', name, '..'), { recursive: true });
      if (!existsSync(join(project, 'node_modules', name)))
        symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
    }
    const lines = entries.map(
      (entry, n) => `import * as e${n} from '${entry}';\n// @ts-expect-error\ne${n}.absent;`,
    );
    writeFileSync(join(project, 'types.mts'), lines.join('\n'));
    expect(
      await run(
        project,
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
});
