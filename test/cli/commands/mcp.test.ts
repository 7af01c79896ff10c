import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { accept, connect } from '../../adapters/mcp/connect.js';
import { project, teamFile } from '../project.js';

/** Its step records each start, and ends when the file `go` exists. */
const HELD = teamFile(`{ db: ({ step }) => step('scan', async () => {
  appendFileSync('starts', 'x');
  while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 20));
  return 'safe';
}) }`);

async function open(folder, options) {
  const transport = new StdioClientTransport({ ...folder.launch(['mcp', 'team.ts']), stderr: 'ignore' });
  const caller = await connect(transport, options);
  onTestFinished(() => caller.client.close());
  return caller;
}

/** Starts the command and calls its tool with plain lines, so that the test sees all that the command prints. */
function startCall(folder) {
  const serving = folder.start(['mcp', 'team.ts']);
  const clientInfo = { name: 'test', version: '1.0.0' };
  for (const message of [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    {
      id: 2,
      method: 'tools/call',
      params: { name: 'release-check', arguments: { ticket: 'Can 4.2 ship?' } },
    },
  ])
    serving.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  return serving;
}

test.each([false, true])(
  'the official client gets progress and is asked (2026 protocol: %s)',
  async (modern) => {
    const folder = project({
      'team.ts': teamFile(`{ db: ({ ask }) => ask('q', { text: 'Which region?' }) }`),
    });
    const { start, forms } = await open(folder, { modern, onForm: () => accept({ answer: 'eu' }) });
    const heard = [];
    const { runId, output } = await start({}, { onprogress: ({ message }) => heard.push(message) });
    expect(output).toEqual({ db: 'eu' });
    expect(forms).toMatchObject([{ message: 'Which region?' }]);
    expect(heard).toContain(`Run ${runId}`);
  },
);

test.each([false, true])("a run outlives the client's timeout (2026 protocol: %s)", async (modern) => {
  const folder = project({ 'team.ts': HELD });
  const { start, runs, goOn } = await open(folder, { modern });
  await expect(start({}, { timeout: 1000 })).rejects.toThrow(/timed out/i);
  await vi.waitFor(() => expect(folder.has('starts')).toBe(true), { timeout: 60_000 });
  folder.write('go', '');
  const [{ runId }] = await runs();
  expect((await goOn({ runId })).output).toEqual({ db: 'safe' });
});

test('whatever the team prints goes to standard error, also through the file descriptor', async () => {
  const source = `import { writeSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
console.log('loading');
${teamFile(`{ db: () => {
  writeSync(1, 'direct\\n');
  execFileSync(process.execPath, ['-p', '"program"'], { stdio: 'inherit' });
} }`)}`;
  const { child, until, ended } = startCall(project({ 'team.ts': source }));
  await until('completed');
  child.stdin.end();
  const { code, stdout, stderr } = await ended;
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect(stderr).toMatch(/loading.*direct.*program/s);
  expect(code).toBe(0);
});

test.each([
  ['SIGTERM', (child) => child.kill('SIGTERM')],
  ['the end of its input', (child) => child.stdin.end()],
])('at %s a step in progress finishes, and the next server does not repeat it', async (_, stop) => {
  const folder = project({ 'team.ts': HELD });
  const { child, ended } = startCall(folder);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await vi.waitFor(() => expect(folder.has('starts')).toBe(true), { timeout: 120_000 });
  stop(child);
  await vi.waitFor(() => expect(log).toContain('Stopping'), { timeout: 60_000 });
  folder.write('go', '');
  expect((await ended).code).toBe(0);

  const { runs, goOn } = await open(folder);
  const [{ runId, status }] = await runs();
  expect(status).toBe('running');
  expect((await goOn({ runId })).output).toEqual({ db: 'safe' });
  expect(folder.read('starts')).toBe('x');
});

test.each([
  [[], 'Name a team file'],
  [['none.ts'], 'There is no team file'],
  [['team.ts', '--name', 'a b'], 'name must have only'],
])('the call %j fails at once, with nothing on standard output', async (args, cause) => {
  const { ended } = project({ 'team.ts': HELD }).start(['mcp', ...args]);
  expect(await ended).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
