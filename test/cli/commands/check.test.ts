import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { exportRun } from 'xstate-signalbox';
import { brief, TICKET, teamOf } from '../../teams.js';
import { project, teamFile } from '../project.js';

const members = `{ a: () => appendFileSync('called', 'a'), b: () => appendFileSync('called', 'b') }`;

/** Held to one route, so that there are fewer paths. */
const withTeam = (functions, files = {}) =>
  project({ 'team.mts': teamFile(members, `{ maxRoute: 'fast', ${functions} }`), ...files });

test('a sound team passes with full coverage, and no specialist is called', async () => {
  const { signalbox, has } = withTeam(
    `synthesize: ({ results }) => results.filter((one) => one.status === 'done').map((one) => one.output.text.trim())`,
  );
  const { code, stdout } = await signalbox('check', 'team.mts');
  expect(stdout.split('\n')[0]).toBe(
    'release-check: Checked: synthesize. Not checked: digest (needs a task), specialists (never called).',
  );
  expect(stdout).toContain('Warning: The output of your synthesize changes with a superseded result.');
  expect(stdout).toMatch(/states +(\d+)\/\1 \(100%\).*\n +transitions +(\d+)\/\2 \(100%\)/);
  expect(stdout).toMatch(/Your digest: not called.*\nYour synthesize: \d+ paths passed/);
  expect([code, has('called'), has('.signalbox')]).toEqual([0, false, false]);
});

test('a synthesis that throws when one specialist failed gives 1 and the shortest failing path', async () => {
  const { signalbox } = withTeam('synthesize: ({ results }) => results.map((one) => one.output.text)');
  const { code, stdout } = await signalbox('check', 'team.mts');
  expect(stdout).toMatch(
    /The shortest failing path:\nYour synthesize threw: .*'text'.*\nPath: fast.*\n {2}1\. /,
  );
  expect(code).toBe(1);
});

test('a function that reaches for a server or a program is left unchecked, unless it is named', async () => {
  let requests = 0;
  const server = createServer((_request, response) => response.end(String(++requests)));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `'http://127.0.0.1:${server.address().port}'`;
  const { signalbox, has } = withTeam(`
    synthesize: async () => (await fetch(${url})).text(),
    arbitrate: () => import('node:http').then(({ get }) => new Promise((resolve) => get(${url}, () => resolve(null)))),
    policy: () => import('node:child_process').then(({ execSync }) => execSync('echo > started')),
  `);
  const offline = await signalbox('check', 'team.mts');
  for (const name of ['synthesize', 'arbitrate', 'policy'])
    expect(offline.stdout).toContain(`Your ${name}: not checked, since it reaches outside this process.`);
  expect([offline.code, requests, has('started')]).toEqual([0, 0, false]);

  const online = await signalbox('check', 'team.mts', '--real', 'synthesize');
  expect(online.stdout).toMatch(/Your synthesize: \d+ paths passed/);
  expect(requests).toBeGreaterThan(0);
});

test('a function that refuses made-up data is left unchecked until it has samples', async () => {
  const { signalbox } = withTeam(
    `synthesize: ({ task }) => { if (task.attachments.rows.length !== 2) throw new Error('No rows.'); }`,
    { 'samples.json': JSON.stringify({ task: { ticket: 'Count them', attachments: { rows: [1, 2] } } }) },
  );
  const bare = await signalbox('check', 'team.mts');
  expect(bare).toMatchObject({ code: 0, stdout: expect.stringContaining('refuses made-up data') });
  const { code, stdout } = await signalbox('check', 'team.mts', '--samples', 'samples.json');
  expect(stdout).toMatch(/Your digest: \d+ paths passed\nYour synthesize: \d+ paths passed/);
  expect(code).toBe(0);
});

test('a refusal of made-up data is no fault, and hides none', async () => {
  const { signalbox } = withTeam(`
    arbitrate: ({ results }) => ({ decision: z.string().parse(results.find((one) => one.status === 'done')?.output ?? '') }),
    synthesize: ({ results }) => results.map(({ status, ...one }) => {
      if (status === 'failed') throw new Error(one.id + ' has failed.');
      return status === 'done' ? z.string().parse(one.output) : null;
    }),
  `);
  const { code, stdout } = await signalbox('check', 'team.mts');
  expect(stdout).toContain('Your arbitrate: not checked, since it refuses made-up data');
  expect(stdout).toContain('The shortest failing path:\nYour synthesize threw: a has failed.');
  expect(code).toBe(1);
});

test('a digest that names an unknown specialist fails, and the first line says so', async () => {
  const { signalbox } = withTeam(`digest: () => ({ delegate: [brief('c')] })`);
  const { code, stdout } = await signalbox('check', 'team.mts', '--task', 'Ship?');
  expect(stdout).toMatch(/^release-check: FAILED. Checked: digest. Not checked: specialists/);
  expect(stdout).toContain('Your digest names an unknown specialist in round 1');
  expect(code).toBe(1);
});

test('a digest may name what --attach gives', async () => {
  const digest = `digest: () => ({ delegate: [brief('a', { inputs: ['log'] })] })`;
  const { signalbox } = withTeam(digest, { 'app.log': 'ERROR' });
  const { code, stdout } = await signalbox('check', 'team.mts', '--task', 'Ship?', '--attach', 'log=app.log');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^release-check: Checked: digest\./)]);
});

test('functions that pass alone fail if no run can complete with them together', async () => {
  const { signalbox } = withTeam(
    `policy: ({ digest }) => ({ verdict: digest?.problemStatement.includes('invoices') ? 'deny' : 'allow' })`,
  );
  const { code, stdout } = await signalbox('check', 'team.mts', '--task', 'Ship?');
  expect(stdout).toMatch(/Your policy: \d+ paths passed\nYour digest, policy: no run can complete/);
  expect(code).toBe(1);
});

async function record() {
  const digest = () => ({ delegate: [brief('a'), brief('b', { id: 'second' })] });
  const team = teamOf({ a: () => ({ rows: 2 }), b: () => ({ rows: 3 }) }, { digest });
  return exportRun(team.store, (await team.run(TICKET)).runId);
}

test("a recording's plans stand in for a model, which is not called", async () => {
  const { signalbox, has } = withTeam(
    `digest: ({ step }) => step('plan', () => appendFileSync('called', 'model'), { kind: 'model' }),
     synthesize: ({ results }) => results.findLast(({ id }) => id === 'second').output.rows`,
    { 'run.json': `\ufeff${JSON.stringify(await record())}` },
  );
  const { code, stdout } = await signalbox('check', 'team.mts', '--samples', 'run.json');
  expect(stdout.split('\n')[0]).toBe(
    "release-check: FAILED. Checked: synthesize, the recorded plans (against today's team). Not checked: digest (calls a model or leaves this process; its recorded plans stood in), specialists (never called).",
  );
  expect(stdout).toMatch(/The recorded plans: \d+ paths passed\nYour synthesize: \d+ of \d+ paths failed/);
  expect([code, has('called')]).toEqual([1, false]);
});

test('samples that are damaged or newer are refused by the name of their file', async () => {
  const recording = await record();
  const files = {
    'cut.json': [{ ...recording, entries: recording.entries.slice(0, 3) }, 'cut.json is damaged'],
    'newer.json': [{ ...recording, version: 99 }, 'newer.json has version 99'],
    'versioned.json': [{ version: 2, task: 'Ship?' }, /versioned.json must hold .* newer release/],
    'task.json': [{ task: 7 }, 'task.json: Invalid task'],
  };
  const { signalbox, write } = withTeam('');
  for (const [name, [content, message]] of Object.entries(files)) {
    write(name, JSON.stringify(content));
    const { code, stderr } = await signalbox('check', 'team.mts', '--samples', name);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
});

test.each([
  [[], /Name a team file/],
  [['team.mts', '--real', 'execute'], /--real takes none, or any of/],
  [['team.mts', '--real', 'policy'], /names policy, and the team has none/],
  [['team.mts', '--real', 'digest'], /needs a real task: give --task or --samples/],
  [['team.mts', '--attach', 'a=list.json'], /--attach needs --task/],
  [['team.mts', '--samples', 'team.mts'], /could not read team.mts as JSON/],
  [['team.mts', '--samples', 'list.json'], /must hold an object/],
])('check %j is a wrong call', async (args, message) => {
  const { signalbox } = withTeam('', { 'list.json': '[]' });
  expect(await signalbox('check', ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
