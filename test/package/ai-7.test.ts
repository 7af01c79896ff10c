import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, NO_COLOR: '1' } });

test('the tests of chat and embeddings pass with version 7 of the AI SDK too', async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'signalbox-ai-7-'));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  await run(scratch, 'npm', 'install', '--prefix', scratch, '--no-audit', 'ai@7', 'zod@4');
  const config = join(scratch, 'vitest.config.mjs');
  writeFileSync(
    config,
    `import base from ${JSON.stringify(join(root, 'vitest.config.ts'))};
    const ai = { find: /^ai$/, replacement: ${JSON.stringify(join(scratch, 'node_modules/ai/dist/index.js'))} };
    export default { resolve: { alias: [ai, ...base.resolve.alias] }, test: { testTimeout: 60_000 } };`,
  );
  const vitest = join(root, 'node_modules/vitest/vitest.mjs');
  const files = ['test/adapters/server/chat.test.ts', 'test/adapters/ai/with-embeddings.test.ts'];
  const args = ['run', '--root', root, '--config', config, ...files];
  expect((await run(root, process.execPath, vitest, ...args)).stdout).toContain('Test Files  2 passed');
});
