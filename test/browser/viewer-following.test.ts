import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { project, teamFile } from '../cli/project.js';
import { RELEASE_TICKET, releaseTeam } from '../inspector/sample-runs.js';
import { TICKET, teamOf } from '../teams.js';
import { soon } from './browser.js';
import {
  addressPrintedBy,
  button,
  figure,
  gate,
  statusBecomes,
  texts,
  useViewer,
  view,
} from './viewer-page.js';

const { open } = useViewer();

const WAITS_FOR_A_FILE = teamFile(`{ async reader({ progress }) {
  progress('Reading migration 0042');
  while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 50));
} }`);

const isInView = (locator) =>
  locator.evaluate(
    (element) =>
      element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().bottom <= innerHeight,
  );

test('tokens, time, progress and the answer move while the work goes on', async () => {
  const { store, viewer } = await view();
  const [spent, written] = [gate(), gate()];
  async function reader({ spend, progress }) {
    spend({ inputTokens: 1200, outputTokens: 34 });
    progress(' Reading file 1 of 2');
    progress(` Reading file 2 of 2, ${'which is very long, '.repeat(40)}`);
    await spent.opened;
  }
  async function synthesize({ write }) {
    write('Hold the');
    await written.opened;
    return 'Hold the release';
  }
  const run = await teamOf({ reader }, { store, synthesize }).start(TICKET, { onEvent: viewer.onEvent });
  const page = await open(viewer.urlFor(run));
  await soon(() => figure(page, 'Tokens')).toBe('1,234');
  await soon(() => texts(page, '.progress dd')).toEqual([
    expect.stringMatching(/^Reading file 2 of 2, which/),
  ]);
  const time = await figure(page, 'Time');
  await soon(() => figure(page, 'Time')).not.toBe(time);

  spent.release();
  await soon(() => texts(page, '.output pre')).toEqual(['Hold the']);
  written.release();
  await soon(() => texts(page, '.output pre')).toEqual(['Hold the release']);
});

test.each([
  ['its end, with its output redirected', 'completed', (made) => made.write('go', '')],
  ['Ctrl-C', 'cancelled', (_made, child) => child.kill('SIGINT')],
])('the page of run --inspect ends on the outcome after %s', async (_name, status, end) => {
  const made = project({ 'team.ts': WAITS_FOR_A_FILE });
  const command = made.start(['run', 'team.ts', TICKET, '--inspect']);
  const page = await open(await addressPrintedBy(command));
  await page.getByText('Reading migration 0042').waitFor();
  end(made, command.child);
  await page.getByRole('alert').getByText('The viewer has stopped').waitFor();
  await statusBecomes(page, status);
  expect(await texts(page, 'aside .status')).toEqual([status]);
});

test('a killed run shows as stalled with the way to go on, and the workbench resumes it', async () => {
  const made = project({ 'team.ts': WAITS_FOR_A_FILE });
  const running = made.start(['run', 'team.ts', TICKET, '--run-id', 'r 1']);
  await running.until('Reading migration 0042');
  running.child.kill('SIGKILL');

  const reader = await open(await addressPrintedBy(made.start(['inspect'])));
  const workbench = await open(await addressPrintedBy(made.start(['inspect', '--team', 'team.ts'])));
  await statusBecomes(reader, 'stalled');
  expect(await reader.locator('.notice.stalled').innerText()).toContain("npx signalbox resume 'r 1'");

  await button(workbench, 'Resume').click();
  await workbench.getByText('Reading migration 0042').waitFor();
  made.write('go', '');
  await statusBecomes(reader, 'completed');
  expect(await texts(reader, '.mark.resumed title')).toEqual(['The run is resumed']);
});

test('when the server stops, the notice is in view however far the page is scrolled', async () => {
  const { store, viewer } = await view();
  const page = await open(viewer.urlFor(await releaseTeam({ store }).run(RELEASE_TICKET)));
  await page.locator('tfoot').scrollIntoViewIfNeeded();
  await viewer.close();
  await soon(() => texts(page, '[role=alert]')).toEqual([expect.stringContaining('The viewer has stopped')]);
  expect(await isInView(page.getByRole('alert'))).toBe(true);
});

test('a deleted run gives a notice, and a run that takes its id is not mixed with it', async () => {
  const { store, viewer } = await view();
  const runAs = (name) => teamOf({ [name]: () => 1 }, { store }).run(`Ticket for ${name}`, { runId: 'r1' });
  const page = await open(viewer.urlFor(await runAs('first')));
  await soon(() => texts(page, '.lanes .name')).toEqual(['coordinator', 'first']);

  await store.journal.delete({ scope: '', runId: 'r1' });
  await runAs('second');
  await soon(() => texts(page, '.lanes .name')).toEqual(['coordinator', 'second']);
  expect(await page.getByRole('alert').innerText()).toContain('The run that was open here is gone');

  await store.journal.delete({ scope: '', runId: 'r1' });
  await page.getByRole('alert').getByText('no longer in the store').waitFor();
  expect(await page.locator('h1').count()).toBe(0);
});

test('when the store’s folder is replaced, the page says that its run is gone, and lists the new runs', async () => {
  const made = project();
  for (const [folder, ticket] of [
    ['.signalbox', 'Old'],
    ['other', 'New'],
  ]) {
    const store = sqliteStore(made.path(`${folder}/runs.db`));
    await teamOf({ reader: () => 1 }, { store }).run(ticket);
    store.close();
  }
  const page = await open(await addressPrintedBy(made.start(['inspect'])));
  await soon(() => texts(page, 'h1')).toEqual(['Old']);
  rmSync(made.path('.signalbox'), { recursive: true });
  renameSync(made.path('other'), made.path('.signalbox'));
  await page.getByRole('alert').getByText('the store was replaced').waitFor();
  await soon(() => texts(page, 'aside .title')).toEqual(['New']);
});

test('the commands on the empty page make a run that then shows', async () => {
  const made = project({ 'package.json': '{}' });
  const page = await open(await addressPrintedBy(made.start(['inspect'])));
  for (const line of (await page.locator('.welcome pre').innerText()).split('\n')) {
    const [npx, name, ...args] = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    expect([npx, name, (await made.signalbox(...args)).code]).toEqual(['npx', 'signalbox', 0]);
  }
  await statusBecomes(page, 'completed');
});
