import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { fanOutTeam } from './fan-out-team.js';
import { scratchFile } from './scratch.js';

const MB = 1024 * 1024;

async function sizeAfter(delegations: number) {
  const path = scratchFile();
  const store = sqliteStore(path);
  const team = fanOutTeam(store, delegations, ({ inputs }) => inputs.dump.length);
  const outcome = await team.run(
    { ticket: 'Reindex', attachments: { dump: 'x'.repeat(MB) } },
    { scope: 'acme' },
  );
  expect(outcome.results.map(({ output }) => output)).toEqual(Array(delegations).fill(MB));
  store.close();
  return statSync(path).size;
}

test('an attachment is stored once, and the file grows in step with the delegations', async () => {
  const [ten, twenty, forty] = [await sizeAfter(10), await sizeAfter(20), await sizeAfter(40)];
  expect(ten).toBeGreaterThan(MB);
  expect(forty).toBeLessThan(1.5 * MB);
  expect(forty - twenty).toBeLessThan(3 * (twenty - ten));
});

test.each([
  ['a text', 'x'.repeat(MB)],
  ['a list of small records', Array.from({ length: MB / 32 }, (_, n) => ({ n: 1e6 + n, state: 'indexed' }))],
])('an output that is %s is stored once', async (_, output) => {
  const path = scratchFile();
  const store = sqliteStore(path);
  const team = fanOutTeam(store, 1, () => output);
  const { runId } = await team.run('Reindex');
  expect(JSON.stringify((await team.resume(runId)).results[0].output)).toBe(JSON.stringify(output));
  store.close();
  expect(statSync(path).size).toBeLessThan(1.5 * MB);
});
