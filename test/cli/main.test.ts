import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project, teamFile } from './project.js';

test('--version prints the version of the package', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await project().signalbox('--version')).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
});

test('the manual names every command and flag that the help does', async () => {
  const manual = readFileSync('docs/command.md', 'utf8');
  const { signalbox } = project();
  const commands = (await signalbox('--help')).stdout.match(/(?<=^ {2})[a-z]+/gm);
  expect(commands).toContain('run');
  for (const command of commands) {
    const { code, stdout } = await signalbox(command, '--help');
    expect(code, command).toBe(0);
    expect(manual).toContain(`signalbox ${command}`);
    for (const flag of stdout.match(/(?<=^ {2})--[\w-]+/gm)) expect(manual).toContain(`\`${flag}`);
  }
});

test.each([
  [[], 'Name a command'],
  [['constructor'], 'Unknown command "constructor"'],
  [['run'], 'Name a team file'],
  [['run', 'team.ts', 'x', '--rout', 'fast'], 'Unknown flag --rout'],
  [['run', 'team.ts', 'x', '--route'], '--route needs a value'],
  [['run', 'team.ts', 'x', '--route', 'slow'], 'fast, standard or deep'],
  [['run', 'team.ts', 'x', '--task-queue', 'q'], 'need --temporal'],
  [['run', 'team.ts', 'x', '--tls'], '--tls need --temporal'],
  [['answer', 'r1'], 'Name a run and an answer'],
  [['cancel'], 'Name a run'],
  [['check', 'team.ts', '--store', 'typo.db'], '--store needs --open-runs'],
  [['run', 'team.ts', 'two', 'words'], 'in quotes'],
  [['run', 'team.ts'], 'There is no ticket'],
  [['runs', '--store', 'typo.db'], 'There is no store at typo.db'],
  [['runs', '--store', 'team.ts'], 'is not a Signalbox store'],
])('%j is a wrong call, and stores nothing', async (args, message) => {
  const { signalbox, has } = project({ 'team.ts': teamFile('{ a: () => 1 }') });
  expect(await signalbox(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(has('.signalbox') || has('typo.db')).toBe(false);
});

test('a reader that closes the pipe does not harm the run', async () => {
  const { start, json } = project({ 'team.ts': teamFile(`{ a: () => 'line\\n'.repeat(100000) }`) });
  const { child, ended } = start(['run', 'team.ts', 'Ship?']);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
  expect(await json('runs')).toMatchObject([{ status: 'completed' }]);
});

test('an error that a team throws outside its functions is reported safely', async () => {
  const stray = `{ a: () => { setTimeout(() => { throw new Error('stray\\x1b[2J') }); return forever() } }`;
  const { code, stderr } = await project({ 'team.ts': teamFile(stray) }).signalbox('run', 'team.ts', 'Ship?');
  expect(code).toBe(1);
  expect(stderr).toContain('stray\\u001b[2J');
});

test('a Postgres URL in the wrong place is quoted without its password', async () => {
  const { stderr } = await project().signalbox('runs', 'postgres://app:hunter2@db/runs');
  expect(stderr).toContain('postgres://app:***@db/runs');
});

test('an API key is hidden in an error that would quote it', async () => {
  const { stderr } = await project().signalbox('worker', 'team.ts', 'sk-123', '--api-key', 'sk-123');
  expect(stderr).toContain('Unexpected argument "***"');
});
