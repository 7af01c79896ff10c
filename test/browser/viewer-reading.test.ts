import { expect, test } from 'vitest';
import { RELEASE_TICKET, releaseTeam, troubledTeam } from '../inspector/sample-runs.js';
import { brief, lazy, TICKET, teamOf } from '../teams.js';
import { soon } from './browser.js';
import { button, figure, lit, section, texts, useViewer, view } from './viewer-page.js';

const { open, openRun } = useViewer();

/** Where each of these words begins on the screen, from the left. */
const leftEdges = (locator, words) =>
  locator.evaluate((element, wanted) => {
    const node = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    return wanted.map((word) => {
      const range = new Range();
      range.setStart(node, node.data.indexOf(word));
      range.setEnd(node, node.data.indexOf(word) + word.length);
      return range.getBoundingClientRect().left;
    });
  }, words);

const isInside = async (inner, outer) => {
  const [part, whole] = [await inner.boundingBox(), await outer.boundingBox()];
  return part.x >= whole.x && part.x + part.width <= whole.x + whole.width + 1;
};

test('a search finds the end of a long ticket, and words that are apart', async () => {
  const { store, viewer } = await view();
  const team = teamOf({ reader: () => 1 }, { store });
  await team.run(`Refund please. ${'It came late and was broken. '.repeat(14)}Order A-77120`);
  await team.run('Another ticket');
  const page = await open(viewer.url);
  for (const [wanted, count] of [
    ['A-77120', 1],
    ['nothing-like-it', 0],
    ['77120 refund', 1],
    ['', 2],
    ['anoth', 1],
  ]) {
    await page.getByLabel('Find a run').fill(wanted);
    await soon(() => page.locator('aside a').count()).toBe(count);
  }
});

test.each([
  ['Hebrew', 'שלום עולם iPhone לא עובד', ['שלום', 'iPhone', 'עובד']],
  ['Arabic that starts with a Latin word', 'iPhone لا يعمل اليوم', ['iPhone', 'يعمل', 'اليوم']],
])('a ticket in %s reads from the right, in order', async (_name, ticket, words) => {
  const page = await openRun((options) => teamOf({ reader: () => 1 }, options), ticket);
  for (const place of ['h1', 'aside .title', '.ticket pre']) {
    const edges = await leftEdges(page.locator(place), words);
    expect(edges, place).toEqual(edges.toSorted((a, b) => b - a));
  }
});

test('a character that would reverse the text after it is named, and reverses nothing', async () => {
  const page = await openRun(
    (options) => teamOf({ reader: () => ({ file: 'a\u202egpj.exe' }) }, options),
    'Open \u202e first second',
  );
  const [first, second] = await leftEdges(page.locator('h1'), ['first', 'second']);
  expect(first).toBeLessThan(second);
  expect(await page.locator('h1').innerText()).toBe('Open [U+202E] first second');
  expect(await page.evaluate(() => document.title + document.body.textContent)).not.toContain('\u202e');
});

test('a plan that forwards the ticket to six specialists is six refused digests, with the reason on the closed card', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const digest = ({ rejections }) => ({
    delegate: rejections.length > 0 ? [brief('a')] : names.map((name) => lazy(name)),
  });
  const members = Object.fromEntries(names.map((name) => [name, () => 1]));
  const page = await openRun((options) => teamOf(members, { ...options, digest, route: 'deep' }));
  expect(await figure(page, 'Digests')).toContain('6 refused');
  expect(await page.locator('.digest.refused:not([open])').innerText()).toMatch(
    /6 refused digests.*repeats the ticket/s,
  );
});

test('a partial run shows what failed, each attempt, the answered question, and stale and superseded work', async () => {
  const { store, viewer } = await view();
  const team = troubledTeam({ store });
  const { runId, questions } = await team.run(TICKET);
  expect(await team.resume(runId, { answers: { [questions[0].id]: 'eu-west' } })).toMatchObject({
    status: 'partial',
  });
  const page = await open(viewer.urlFor({ runId }));
  await page.locator('.tracks svg').waitFor();

  expect(await figure(page, 'Done')).toMatch(/1 failed\s+1 stale\s+2 superseded/);
  expect(await page.locator('.asked').innerText()).toMatch(/Which region\?\s+answered\s+eu-west/);
  expect(await page.locator('.digest.short.bad[open]').innerText()).toMatch(/ledger\s+failed/);
  expect(await page.locator('.digest.short.warn[open]').innerText()).toMatch(/notes\s+stale/);
  const row = await section(page, 'Results').locator('tr.bad').innerText();
  expect(row).toContain('Attempt 1: The ledger is locked\nby job 7');

  await button(page.locator('.shortfall'), 'ledger').click();
  const panel = page.getByRole('dialog');
  expect(await section(panel, 'Brief').innerText()).toContain('Try the replica.');
  await soon(() => texts(panel, '.trail')).toEqual([
    'awaitingInputs → working → backingOff → working → failed',
  ]);
  expect(await lit(panel)).toEqual(['failed']);
  await page.keyboard.press('Escape');
  await soon(() => page.evaluate(() => document.activeElement.textContent)).toBe('ledger');
});

test('a consensus of 32 has a card, and a search covers positions and evidence', async () => {
  const vote = (n) => ({
    type: 'signal.consensus',
    topic: 'cause',
    position: 'expired certificate',
    summary: 'Seen',
    evidence: [`trace-${n}-x`],
  });
  const members = Object.fromEntries(
    Array.from({ length: 32 }, (_, n) => [`s${n}`, ({ send }) => void send(vote(n))]),
  );
  const page = await openRun((options) => teamOf(members, { ...options, route: 'deep' }));
  expect(await page.locator('.agreement').innerText()).toContain('32 of 32 hold "expired certificate"');
  await page.getByLabel('Find a signal').fill('trace-31-x');
  await soon(() => section(page, 'Signals').locator('tbody tr').count()).toBe(2);
  await page.getByLabel('Find a signal').fill('expired');
  await button(page, 'all 33').waitFor();
});

test('an output of several lines keeps them, also inside an object', async () => {
  const page = await openRun((options) =>
    teamOf({ writer: () => ({ text: 'First\nSecond', path: 'C:\\new' }) }, options),
  );
  expect(await page.locator('.output pre').innerText()).toMatch(/"First\n +Second",\n +"path": "C:\\\\new"/);
});

test.each([960, 420])(
  'at %i px nothing widens the page, and the lit state and the playhead stay in view',
  async (width) => {
    const page = await openRun(releaseTeam, RELEASE_TICKET);
    await page.setViewportSize({ width, height: 800 });
    await button(page, '9×').click();
    const chart = page.locator('figure.phase');
    for (const step of ['1', '38', '12']) {
      await page.getByRole('slider').fill(step);
      await soon(() => isInside(page.locator('.playhead line'), page.locator('.tracks'))).toBe(true);
      await soon(() => isInside(chart.locator('.lit'), chart.locator('.frame'))).toBe(true);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await button(page, 'Open migrations').click();
    await soon(() => lit(page.getByRole('dialog'))).toEqual(['done']);
    expect(await page.getByRole('dialog').evaluate((panel) => panel.scrollWidth - panel.clientWidth)).toBe(0);
  },
);

test('after a nested team is chosen, the keys still step and play', async () => {
  const page = await openRun(releaseTeam, RELEASE_TICKET);
  const menu = page.getByLabel('Team', { exact: true });
  await menu.focus();
  await menu.selectOption({ label: 'latency' });
  const last = Number(await page.getByRole('slider').inputValue());
  await page.keyboard.press('ArrowLeft');
  await soon(() => page.getByRole('slider').inputValue()).toBe(String(last - 1));
  expect(await menu.inputValue()).toBe('["latency"]');
  await page.keyboard.press('Shift+ArrowLeft');
  await page.keyboard.press('Shift+ArrowLeft');
  await page.keyboard.press('p');
  await button(page, 'Pause').waitFor();
});

test('a chosen theme is kept over a reload', async () => {
  const page = await open((await view()).viewer.url);
  await button(page, 'Switch between light and dark').click();
  await page.reload();
  await soon(() => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
});
