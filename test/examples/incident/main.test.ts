import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'incident-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs the command as npm does, for a caller who stands in `folder`. */
function run(...args) {
  const options = { cwd: new URL('../../..', import.meta.url), env: { ...process.env, INIT_CWD: folder } };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      ['--import', 'tsx', 'examples/incident/main.ts', ...args],
      options,
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('it reads a gzipped UTF-16 file beside the caller, and lets no control character through', async () => {
  const log = '\uFEFF09:00:00 ERROR [db] Café \x07closed \u202e\r\n09:00:01 INFO [api] fine';
  writeFileSync(join(folder, 'all.log.gz'), gzipSync(Buffer.from(log, 'utf16le')));
  const { code, stdout } = await run('all.log.gz');
  expect(code).toBe(0);
  expect(stdout).toContain('The best guess is db.');
  expect(stdout).toContain('all.log.gz:1 ERROR [db] Café closed \\u202e');
});

test('--json prints the report', async () => {
  const { stdout } = await run('--sample', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', output: { origin: 'payments' } });
});

test.each([
  [[], 'Usage'],
  [['nowhere'], 'There is no file or folder'],
])('the wrong call %j exits with 2', async (args, message) => {
  expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
