import { expect, test } from 'vitest';
import { project, teamFile } from '../cli/project.js';
import { askingTeam, crowdTeam, RELEASE_TICKET, releaseTeam } from '../inspector/sample-runs.js';
import { brief, TICKET, teamOf } from '../teams.js';
import { soon } from './browser.js';
import { addressPrintedBy, lit, section, statusBecomes, texts, useViewer, view } from './viewer-page.js';

const { open, openRun } = useViewer();

test('a stored run shows its lanes, arrows, digests, signals, conflict and usage', async () => {
  const page = await openRun(releaseTeam, RELEASE_TICKET);
  expect(await texts(page, '.lanes .name')).toEqual([
    'coordinator',
    'migrations',
    'latency',
    'database',
    'gateway',
    'notes',
  ]);
  expect(await texts(page, '.stretch.route text')).toEqual(['fast', 'standard']);
  expect(await page.locator('.arrow.attention').count()).toBe(1);

  expect(await page.locator('.digest.refused').innerText()).toContain('The digest repeats the ticket');
  expect(await texts(page, '.digest.refused mark')).toContain(RELEASE_TICKET.slice(0, -1));
  expect(await texts(page, '.digest.thin mark')).toEqual(['Can release 4.2 ship today']);

  const signals = section(page, 'Signals');
  expect(await signals.innerText()).toContain('Decision: Keep legacy_total until 4.3');
  await signals.getByRole('button', { name: 'suppressed 1' }).click();
  await soon(() => texts(signals, 'tbody tr')).toEqual([expect.stringContaining('same as an earlier one')]);
  expect(await section(page, 'Results').getByRole('row').nth(1).innerText()).toMatch(/migrations.*5,720/s);
});

test('the slider and the keys step through the run, and light its route and phase', async () => {
  const page = await openRun(releaseTeam, RELEASE_TICKET);
  await soon(() => lit(page)).toEqual(['standard', 'closed', 'working']);
  await page.getByRole('slider').fill('0');
  await soon(() => lit(page)).toEqual(['fast', 'starting', 'working']);
  await page.keyboard.press('ArrowRight');
  await soon(() => lit(page)).toEqual(['fast', 'recalling', 'working']);
  for (let count = 0; count < 2; count++) await page.keyboard.press('Shift+ArrowRight');
  await soon(() => lit(page)).toEqual(['standard', 'delegating', 'working']);

  await page.getByLabel('Team', { exact: true }).selectOption({ label: 'latency' });
  await soon(() => lit(page)).toEqual(['working']);
  await page.getByRole('button', { name: 'Play' }).click();
  await soon(() => lit(page)).toContain('standard');
});

test('the page follows a live run from an empty store, through its question, to its end', async () => {
  const { store, viewer } = await view();
  const page = await open(viewer.url);
  await page.getByRole('heading', { name: 'No runs yet' }).waitFor();

  let goOn;
  const released = new Promise((resolve) => {
    goOn = resolve;
  });
  const deploy = async ({ progress, ask }) => {
    progress('Reading migration 0042');
    await released;
    return ask('go', { text: 'Drop the column?' });
  };
  const team = teamOf({ deploy }, { store, onEvent: viewer.onEvent });
  const running = team.run(TICKET);
  await page.getByText('Reading migration 0042').waitFor();
  await soon(() => lit(page)).toEqual(['standard', 'converging', 'working']);

  goOn();
  const { runId, questions } = await running;
  await page.getByLabel('Open question').getByText('Drop the column?').waitFor();
  await soon(() => lit(page)).toContain('waiting');
  await team.resume(runId, { answers: { [questions[0].id]: 'Dropped' } });
  await statusBecomes(page, 'completed');
  expect(await page.getByLabel('Open question').count()).toBe(0);

  await viewer.close();
  await page.getByRole('alert').getByText('The viewer has stopped').waitFor();
  expect(await page.locator('.output').innerText()).toContain('Dropped');
});

test('the command’s --inspect shows its run as it happens', async () => {
  const works = `{ async reader({ progress }) {
    progress('Reading migration 0042');
    while (!existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 50));
  } }`;
  const made = project({ 'team.ts': teamFile(works) });
  const page = await open(
    await addressPrintedBy(made.start(['run', 'team.ts', TICKET, '--inspect'], { terminal: true })),
  );
  await page.getByText('Reading migration 0042').waitFor();
  made.write('go', '');
  await statusBecomes(page, 'completed');
});

test('markup shows as text wherever a run can put it', async () => {
  const markup = (where) => `<img src=x onerror=alert(1)><i>${where}</i>`;
  const members = {
    speaks({ send }) {
      send({
        type: 'signal.conflict',
        blocking: false,
        summary: markup('summary'),
        evidence: [markup('evidence')],
      });
      return markup('output');
    },
    fails: () => Promise.reject(new Error(markup('error'))),
  };
  const delegate = [brief('speaks', { id: markup('id'), angle: markup('digest') }), brief('fails')];
  const refused = [markup('draft'), { problemStatement: { not: 'text' }, handoff: 7 }, null];
  const digest = ({ rejections }) => ({ delegate: rejections.length > 0 ? delegate : refused });
  const page = await openRun(({ store }) => teamOf(members, { store, digest }), markup('ticket'));

  const shown = await page.locator('body').innerText();
  for (const where of ['ticket', 'id', 'digest', 'draft', 'summary', 'evidence', 'output', 'error'])
    expect(shown).toContain(markup(where));
  expect(await page.locator('img, i').count()).toBe(0);
});

test('a run of 32 specialists and 1,024 signals fits a screen, and a step redraws little of it', async () => {
  const page = await openRun(crowdTeam, TICKET);
  expect(await page.locator('.lane').count()).toBe(33);
  expect(await page.locator('.dot').count()).toBe(1024);
  expect((await page.locator('.timeline').boundingBox()).height).toBeLessThan(800);
  expect(await page.locator('.arrow').count()).toBe(1);

  await page.getByRole('slider').fill('500');
  await page.evaluate(() => {
    window.changes = 0;
    const count = (records) => {
      window.changes += records.length;
    };
    new MutationObserver(count).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  await page.keyboard.press('ArrowRight');
  await page.getByText(/^502 of/).waitFor();
  expect(await page.evaluate(() => window.changes)).toBeLessThan(40);

  await page.locator('.lanes').getByRole('button', { name: 'service-7', exact: true }).click();
  await soon(() => page.locator('.arrow').count()).toBeGreaterThanOrEqual(30);
  await page.getByLabel('Find a signal').fill('burst 29');
  await section(page, 'Signals')
    .getByRole('button', { name: /^Show more/ })
    .click();
  await soon(() => section(page, 'Signals').locator('tbody tr').count()).toBe(32);
});

test('the keyboard moves between runs, finds one, and changes the theme', async () => {
  const { store, viewer } = await view();
  for (const [index, ticket] of ['Oldest', 'Middle', 'Newest'].entries())
    await askingTeam({ store }).run(ticket, { clock: { now: () => index, setTimer: () => () => {} } });
  const page = await open(viewer.url);
  await soon(() => texts(page, 'h1')).toEqual(['Newest']);
  await page.keyboard.press('j');
  await soon(() => texts(page, 'h1')).toEqual(['Middle']);
  await page.keyboard.type('/oldest\n');
  await soon(() => texts(page, 'h1')).toEqual(['Oldest']);

  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await background();
  await page.keyboard.press('t');
  await soon(background).not.toBe(light);
});

test('the address of a run that has not started says so, and then shows it', async () => {
  const { store, viewer } = await view();
  const page = await open(viewer.urlFor({ runId: 'later' }));
  await page.getByRole('alert').getByText('no run "later"').waitFor();
  await askingTeam({ store }).run(TICKET, { runId: 'later' });
  await page.getByRole('heading', { name: TICKET }).waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
});
