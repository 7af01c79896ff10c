import { expect, test } from 'vitest';
import { project, teamFile } from '../project.js';

const team = (wording) =>
  teamFile(
    `{
      billing: async ({ digest, step }) => {
        const order = digest.decisions[0];
        const found = await step('look-up', () => (appendFileSync('ran', 'billing '), order), { input: order });
        return ${wording};
      },
      shipping: () => (appendFileSync('ran', 'shipping '), 'Sent.'),
    }`,
    `{ maxRoute: 'standard', verify: ({ output, digest }) => ({ unmet: output.endsWith('.') ? [] : digest.acceptanceCriteria }) }`,
  );

test('a call is shown, its digest is edited and forked, and the exported fork catches a regression', async () => {
  const { signalbox, write, read } = project({ 'team.ts': team("found + '.'"), 'worse.ts': team('found') });
  await signalbox('run', 'team.ts', 'Can 4.2 ship?', '--run-id', 'first');
  expect((await signalbox('trace', '--calls')).stdout).toMatch(
    /billing step look-up.*\n +in\n +Only the Postgres/,
  );

  const digest = JSON.parse((await signalbox('trace', 'first', '--digest', 'billing')).stdout);
  write(
    'edit.json',
    Buffer.from(`\ufeff${JSON.stringify({ ...digest, decisions: ['Order 1142'] })}`, 'utf16le'),
  );
  write('ran', '');
  const fork = await signalbox('fork', 'first', '--digest', 'billing=edit.json', '--run-id', 'second');
  expect([fork.code, read('ran')]).toEqual([0, 'billing ']);
  expect(fork.stdout).toMatch(/shipping reused[\s\S]*billing: Order 1142\./);

  await signalbox('export', 'second', 'recordings/order.json');
  const same = await signalbox('replay', 'team.ts', 'recordings');
  expect([same.code, same.stdout]).toEqual([0, expect.stringContaining('1 run · 0 worse · 0 changed')]);
  const worse = await signalbox('replay', 'worse.ts', 'recordings', '--real', 'billing,verify');
  expect(worse.code).toBe(1);
  expect(worse.stdout).toMatch(
    /"billing" no longer meets: Every query[\s\S]*- Order 1142\.\n +\+ Order 1142\n/,
  );
  expect(read('ran')).toBe('billing shipping ');

  write('recordings/cut.json', read('recordings/order.json').slice(0, 500));
  const damaged = await signalbox('replay', 'team.ts', 'recordings');
  expect([damaged.code, damaged.stderr]).toEqual([2, expect.stringContaining('cut.json is damaged')]);
  write('edit.json', JSON.stringify({ ...digest, acceptanceCriteria: [] }));
  const refused = await signalbox('fork', 'first', '--digest', 'billing=edit.json', '--dry-run');
  expect([refused.code, refused.stdout]).toEqual([
    1,
    expect.stringMatching(/redo: billing\n.*shipping\nRefused: digests\.billing/),
  ]);
});
