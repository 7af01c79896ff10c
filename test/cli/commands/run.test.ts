import { expect, test } from 'vitest';
import { project, teamFile } from '../project.js';

const echoTask = teamFile('{}', '{ digest: ({ task, route }) => ({ answer: { ...task, route } }) }');

test('off a terminal, a run is plain lines: its id, digests, progress, signals and result', async () => {
  const members = `{
    scout: ({ send, progress }) => {
      progress('reading 0042');
      send({ type: 'signal.attention', to: 'fixer', summary: 'The export reads it' });
      send({ type: 'signal.confidence', level: 'high', summary: 'Quite sure' });
    },
    fixer: () => {},
  }`;
  const { signalbox, read } = project({
    'team.ts': teamFile(members, `{ synthesize: () => 'Do not\\nship' }`),
  });
  const { code, stdout, stderr } = await signalbox('run', 'team.ts', 'Ship?', '--run-id', 'r1');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(
    /^run r1 .*digest scout.*Migration 0042.*scout: reading 0042.*completed.*\nDo not\nship\n$/s,
  );
  expect(stdout).toContain('attention scout → fixer: The export reads it');
  expect(stdout).not.toContain('Quite sure');
  expect(stdout).not.toContain('\x1b');
  expect(read('.signalbox/.gitignore')).toBe('*\n');
});

test('the task is made of the ticket on standard input, attachments and constraints', async () => {
  const { pipe } = project({ 'team.ts': echoTask, 'a=b.txt': 'text', 'notes/x/one.md': 'one' });
  const flags =
    '--attach file=a=b.txt --attach notes=notes --constraint A --constraint B --route fast --json';
  const { stdout } = await pipe(
    Buffer.from('\ufeffShip é?\r\n', 'utf16le'),
    'run',
    'team.ts',
    ...flags.split(' '),
  );
  expect(JSON.parse(stdout).output).toMatchObject({
    ticket: 'Ship é?',
    attachments: { file: 'text', notes: { 'x/one.md': 'one' } },
    constraints: ['A', 'B'],
    route: 'fast',
  });
});

test('an attachment may come from standard input', async () => {
  const { pipe } = project({ 'team.ts': echoTask });
  const { stdout } = await pipe('+1\n', 'run', 'team.ts', 'Review', '--attach', 'diff=-', '--json');
  expect(JSON.parse(stdout).output.attachments).toEqual({ diff: '+1\n' });
});

test('--json prints one whole document, whatever the team logs', async () => {
  const noisy = `{ a: () => { console.log('working'); return 'x'.repeat(2e6) } }`;
  const { signalbox } = project({ 'team.ts': `${teamFile(noisy)}console.log('loading');` });
  const { stdout, stderr } = await signalbox('run', 'team.ts', 'Ship?', '--json');
  const { runId, output } = JSON.parse(stdout);
  expect(output.a).toHaveLength(2e6);
  expect(stderr).toBe(`loading\nrun ${runId} · release-check\nworking\n`);
});

test('a spent budget exits with 1, though the specialist ignores its abort signal', async () => {
  const members = '{ a: ({ spend }) => { spend({ totalTokens: 50 }); return forever() } }';
  const { signalbox } = project({ 'team.ts': teamFile(members) });
  const { code, stdout } = await signalbox('run', 'team.ts', 'Ship?', '--max-tokens', '10');
  expect(stdout).toMatch(/^partial .*50 tokens/m);
  expect(code).toBe(1);
});

test("a budget flag leaves the rest of the team's budget in force", async () => {
  const { json } = project({
    'team.ts': teamFile('{ a: () => 1, b: () => 2 }', '{ budget: { delegations: 1 } }'),
  });
  expect(await json('run', 'team.ts', 'Ship?', '--max-time', '1h')).toMatchObject({ status: 'partial' });
});

test('Ctrl-C cancels the run and keeps its finished work', async () => {
  const { start, json } = project({ 'team.ts': teamFile('{ quick: () => 1, stuck: forever }') });
  const { child, until, ended } = start(['run', 'team.ts', 'Ship?']);
  await until('quick done');
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 1, stderr: '' });
  expect((await json('trace')).outcome).toMatchObject({
    status: 'cancelled',
    results: [{ status: 'done' }, { status: 'cancelled' }],
  });
});

test("a team's own scope is used, and its own store is not", async () => {
  const source = teamFile('{ a: () => 1 }', `{ scope: 'acme', store: sqliteStore('own.db') }`);
  const { signalbox, json } = project({
    'team.ts': `import { sqliteStore } from 'xstate-signalbox/sqlite';${source}`,
  });
  expect((await signalbox('run', 'team.ts', 'Ship?')).stderr).toContain("not in the team's own store");
  expect(await json('runs')).toMatchObject([{ scope: 'acme' }]);
  expect(await json('runs', '--store', 'own.db')).toEqual([]);
});

test('control characters in a run reach no terminal, from any command', async () => {
  const text = 'a\x1b[2J\x9b31m\x07\r\u202eb';
  const members = `{ a: ({ send, progress }) => {
    const text = ${JSON.stringify(text)};
    progress(text);
    send({ type: 'signal.conflict', blocking: false, summary: 'Odd', evidence: [text] });
    return { [text]: [text], rows: [{ [text]: text, also: text }] };
  }, b: () => { throw new Error(${JSON.stringify(text)}) } }`;
  const digests = `{ digest: ({ task }) => ({ delegate: ['a', 'b'].map((to) => brief(to, { angle: task.ticket })) }) }`;
  const { signalbox, json } = project({ 'team.ts': teamFile(members, digests) });
  const calls = [['run', 'team.ts', text], ['runs'], ['trace'], ['recall', 'ledger export']];
  for (const call of calls.flatMap((args) => [args, [...args, '--json']])) {
    const { stdout, stderr } = await signalbox(...call);
    expect(stdout).toContain('\\u202e');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
  expect((await json('trace')).ticket).toBe(text);
});

test('at a terminal, the board shows progress, and questions are asked until an answer fits', async () => {
  const members = `{ a: async ({ ask, progress }) => {
    progress('weighing it up');
    while (!existsSync('seen')) await new Promise((done) => setTimeout(done, 20));
    const go = await ask('go', { text: 'Ship it?', schema: z.boolean() });
    return [go, await ask('tag', { text: 'Which tag?', schema: z.string() })];
  } }`;
  const { start, write, json } = project({ 'team.ts': teamFile(members) });
  const { child, until, ended } = start(['run', 'team.ts', 'Ship?'], { terminal: true });
  await until('weighing it up');
  write('seen', '');
  for (const [prompt, typed] of [
    ['Ship it?', 'perhaps'],
    ['was refused', 'y'],
    ['Which tag?', '42'],
  ]) {
    await until(prompt);
    child.stdin.write(`${typed}\n`);
  }
  expect((await ended).code).toBe(0);
  expect((await json('trace')).outcome.output).toEqual({ a: [true, '42'] });
});

test('an answer to a question that another terminal has answered is not used, and the person is told', async () => {
  const members = `{ a: async ({ ask }) => [await ask('go', { text: 'Ship it?' }), await ask('tag', { text: 'Tag it?' })] }`;
  const { start, signalbox, json } = project({ 'team.ts': teamFile(members) });
  const { child, until, ended } = start(['run', 'team.ts', 'Ship?', '--run-id', 'r1'], { terminal: true });
  for (const [prompt, id] of [
    ['Ship it?', 'q1'],
    ['Tag it?', 'q2'],
  ]) {
    await until(prompt);
    await signalbox('answer', 'r1', `${id}=false`);
    child.stdin.write('y\n');
    await until(`The question ${id} was already answered elsewhere, with false. Your answer was not used.`);
  }
  expect((await ended).code).toBe(0);
  expect((await json('trace')).outcome.output).toEqual({ a: [false, false] });
});

test.each([
  ['Ctrl-D', 'waiting', '\x04'],
  ['Ctrl-C', 'cancelled', '\x03'],
])('%s at a question leaves the run %s', async (_name, status, key) => {
  const { start, json } = project({
    'team.ts': teamFile(`{ a: ({ ask }) => ask('go', { text: 'Ship it?' }) }`),
  });
  const { child, until, ended } = start(['run', 'team.ts', 'Ship?'], { terminal: true });
  await until('Ship it?');
  child.stdin.write(key);
  expect((await ended).code).toBe(1);
  expect(await json('runs')).toMatchObject([{ status }]);
});

test('--inspect and --stately print loopback addresses, and off a terminal close with the run', async () => {
  const { signalbox } = project({ 'team.ts': teamFile('{ a: () => 1 }') });
  const { code, stdout } = await signalbox('run', 'team.ts', 'Ship?', '--inspect', '--stately');
  expect(stdout).toMatch(
    /\nViewer: http:\/\/127\.0\.0\.1:\d+\S+\nStately inspector: http:\/\/127\.0\.0\.1:\d+/,
  );
  expect(code).toBe(0);
});
