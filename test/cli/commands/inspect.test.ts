import { renameSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { TICKET, teamOf } from '../../teams.js';
import { project, teamFile } from '../project.js';
import { projectWithRuns } from '../stored-runs.js';

async function inspect(made, ...args) {
  const command = made.start(['inspect', ...args]);
  let printed = '';
  command.child.stdout.on('data', (text) => {
    printed += text;
  });
  await command.until('Ctrl-C');
  const url = new URL(/http:\S+/.exec(printed)[0]);
  const listRuns = async () =>
    (await (await fetch(new URL(`/api/runs${url.search}`, url))).json()).map(({ runId }) => runId);
  const post = (name, body) =>
    fetch(new URL(`/api/${name}${url.search}`, url), {
      method: 'POST',
      headers: { origin: url.origin, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  return { ...command, url, listRuns, post };
}

test('it serves the stored runs at the address that it prints, until Ctrl-C', async () => {
  const { url, listRuns, child, ended } = await inspect(
    await projectWithRuns({ runId: 'old' }, { runId: 'new' }),
    'old',
  );
  expect(url.hash).toBe('#run=old&scope=local');
  expect(await listRuns()).toEqual(['new', 'old']);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('it opens a run by the start of its id, in whichever scope it is', async () => {
  const { url } = await inspect(await projectWithRuns({ runId: 'release-42', scope: 'acme' }), 'rel');
  expect(url.hash).toBe('#run=release-42&scope=acme');
});

test('it makes no store, and shows the first run when one comes', async () => {
  const made = project();
  const { listRuns } = await inspect(made);
  expect([await listRuns(), made.has('.signalbox')]).toEqual([[], false]);

  const store = sqliteStore(made.path('.signalbox/runs.db'));
  await teamOf({ reader: () => 1 }, { store }).run(TICKET, { runId: 'first' });
  store.close();
  await vi.waitFor(async () => expect(await listRuns()).toEqual(['first']), 30_000);
});

test.each([
  [['ghost'], 'no run "ghost"'],
  [['--store', 'missing.db'], 'no store at missing.db'],
  [['team.ts'], 'put --team before its file'],
  [['--team', 'missing.ts'], 'no team file at missing.ts'],
  [['--port', '70000'], 'port is past its limit'],
])('%j is a wrong call', async (args, message) => {
  const { code, stderr } = await project().signalbox('inspect', ...args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('with --team it starts runs that other commands go on with, and Ctrl-C hands over a running one', async () => {
  const works = `{ async reader({ step }) {
    await step('wait', async () => { while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 50)); });
    return existsSync('resumed') ? 'read' : step('stay', forever);
  } }`;
  const made = project({ 'team.ts': teamFile(works) });
  const { url, post, child, ended, until } = await inspect(made, '--team', 'team.ts');
  const team = await (await fetch(new URL(`/api/team${url.search}`, url))).json();
  expect(team).toMatchObject({ name: 'release-check', scope: 'local', specialists: ['reader'] });
  const started = await post('start', { task: { ticket: TICKET }, scope: 'acme' });
  const { runId } = await started.json();

  child.kill('SIGINT');
  await until('Stopping');
  made.write('go', '');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
  made.write('resumed', '');
  expect(await made.json('resume', runId)).toMatchObject({ status: 'completed', output: { reader: 'read' } });
});

test('with --team it still takes answers after the store has been replaced', async () => {
  const made = project({ 'team.ts': teamFile(`{ reader: ({ ask }) => ask('go', { text: 'Go on?' }) }`) });
  const { post, listRuns } = await inspect(made, '--team', 'team.ts');
  const first = await (await post('start', { task: { ticket: TICKET }, scope: '' })).json();
  expect((await post('cancel', first)).status).toBe(200);

  renameSync(made.path('.signalbox'), made.path('old'));
  const { runId } = await made.json('run', 'team.ts', TICKET);
  await vi.waitFor(async () => expect(await listRuns()).toEqual([runId]), 30_000);
  const reply = await post('answer', { runId, scope: 'local', id: 'q1', answer: 'yes' });
  expect([reply.status, await reply.text()]).toEqual([200, 'null']);
});
