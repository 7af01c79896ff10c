import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listRuns, readTrace } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { openShop } from '../../examples/support/shop.js';
import { inRepo, soon, useBrowser } from './browser.js';

const open = useBrowser();

const LAMP = 'Order 1041, the desk lamp, was delivered 45 days ago.';
const BLANKET = 'Order 1043, the wool blanket, was shipped 2 days ago and is on its way.';
const ALL_ORDERS = [
  LAMP,
  'Order 1042, the copper kettle, was delivered 6 days ago.',
  BLANKET,
  'Order 1044, the stoneware teapot, was delivered 3 days ago.',
].join('\n\n');
/** Slow enough that a test acts long before the answer ends. */
const SLOW = ['--word-ms', '300'];

function newDataFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-support-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts the example as `npm run support` does. */
async function startServer(data, ...flags) {
  const args = ['--import', 'tsx', 'examples/support/main.ts', '--data', data, '--port', '0', ...flags];
  const child = spawn(process.execPath, args, { cwd: inRepo(''), stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = (signal) => child.kill(signal) && exited;
  onTestFinished(() => stop('SIGKILL'));
  const [printed] = await Promise.race([once(child.stdout, 'data'), exited]);
  const [chatUrl, managerUrl] = String(printed).match(/http\S+/g);
  return { chatUrl, managerUrl, port: new URL(chatUrl).port, stop };
}

/** `drafts` gets each text that the newest reply shows, over reloads too. */
async function openChat(url) {
  const drafts = [];
  const page = await open('about:blank');
  await page.exposeFunction('noteDraft', (text) => text && text !== drafts.at(-1) && drafts.push(text));
  await page.addInitScript(() => {
    const note = () => window.noteDraft(document.querySelector('.assistant:last-child > p')?.textContent);
    new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true });
  });
  await page.goto(url);
  const say = async (text) => {
    await page.getByRole('button', { name: 'Send', disabled: false }).waitFor();
    await page.getByLabel('Message').fill(text);
    await page.keyboard.press('Enter');
  };
  const shows = async (messages) => {
    await soon(() => page.locator('article > p').allTextContents()).toEqual(messages);
    await page.locator('[role=log][aria-busy=false]').waitFor();
  };
  return { page, drafts, say, shows };
}

const isPartOf = (whole) => (draft) => draft !== whole && whole.startsWith(draft);

test('answers arrive in pieces, a follow-up is understood, and a reload shows every turn', async () => {
  const { chatUrl } = await startServer(newDataFolder());
  const { page, drafts, say, shows } = await openChat(chatUrl);
  await page.getByRole('button', { name: 'Where are my orders?' }).click();
  const messages = ['Where are my orders?', ALL_ORDERS];
  await shows(messages);
  expect(drafts.filter(isPartOf(ALL_ORDERS)).length).toBeGreaterThan(2);

  for (const turn of [
    ['What did the third one cost?', 'You were charged $89.00 once for order 1043, the wool blanket.'],
    ['And where is <b>it</b>?', BLANKET],
  ]) {
    await say(turn[0]);
    messages.push(...turn);
    await shows(messages);
  }
  await page.reload();
  await shows(messages);
});

test('a reload in mid-answer goes on from a second process, with no text lost or doubled', async () => {
  const data = newDataFolder();
  const [first, second] = [await startServer(data, ...SLOW), await startServer(data, ...SLOW)];
  const { page, drafts, say, shows } = await openChat(first.chatUrl);
  await say('Where are my orders?');
  await page.getByText('Order 1041').waitFor();

  await page.goto(second.chatUrl + new URL(page.url()).search);
  const before = drafts.length;
  await shows(['Where are my orders?', ALL_ORDERS]);
  expect(drafts.slice(before).filter(isPartOf(ALL_ORDERS)).length).toBeGreaterThan(1);
  expect(drafts.filter((draft) => !ALL_ORDERS.startsWith(draft))).toEqual([]);
});

test('when the server is killed in mid-answer, the open page gets the answer from the next one', async () => {
  const data = newDataFolder();
  const first = await startServer(data, ...SLOW);
  const { page, drafts, say, shows } = await openChat(first.chatUrl);
  await say('Where are my orders?');
  await page.getByText('Order 1041').waitFor();
  await first.stop('SIGKILL');
  await page.getByText('Connecting again').waitFor();

  await startServer(data, '--port', first.port);
  await shows(['Where are my orders?', ALL_ORDERS]);
  expect(drafts.filter((draft) => !ALL_ORDERS.startsWith(draft))).toEqual([]);
});

test('a message in mid-run corrects that run, and its answer replaces the one that had begun', async () => {
  const data = newDataFolder();
  const { chatUrl } = await startServer(data, ...SLOW);
  const { page, say, shows } = await openChat(chatUrl);
  await say('Where are my orders?');
  await page.getByText('Order 1041').waitFor();
  await say('Sorry, only the blanket');

  const messages = ['Where are my orders?', 'Sorry, only the blanket', BLANKET];
  await shows(messages);
  await page.reload();
  await shows(messages);
  expect((await (await fetch(`${chatUrl}api/runs`)).json()).runs).toMatchObject([{ status: 'completed' }]);
});

test('after a restart the manager approves a refund, which the customer cannot do, and it is paid once', async () => {
  const data = newDataFolder();
  const account = openShop(join(data, 'shop.db')).accountOf('ada');
  const first = await startServer(data);
  const { page, say } = await openChat(first.chatUrl);
  const screenshot = { name: 'bank.png', mimeType: 'image/png', buffer: await page.screenshot() };
  await page.locator('input[type=file]').setInputFiles(screenshot);
  await say('Please refund the kettle');
  await page.getByText('Refund $49.00 for order 1042?').waitFor();
  await page.locator('[role=log][aria-busy=false]').waitFor();

  expect(await first.stop('SIGTERM')).toEqual([0, null]);
  const { chatUrl, managerUrl } = await startServer(data, '--port', first.port);
  const store = sqliteStore(join(data, 'runs.db'));
  onTestFinished(() => store.close());
  const [{ runId }] = (await listRuns(store)).runs;
  const tryToApprove = async (base) => {
    const headers = { 'x-customer': 'ada' };
    const url = `${chatUrl}${base}/runs/${runId}/answers`;
    return (await page.request.post(url, { headers, data: { id: 'q1', answer: true } })).status();
  };
  expect([await tryToApprove('api'), await tryToApprove('manager/api')]).toEqual([403, 401]);
  expect(account.order(1042).refundedCents).toBeNull();

  const manager = await open(managerUrl);
  const picture = manager.getByAltText('From the customer: bank.png');
  await soon(() => picture.evaluate((image) => image.naturalWidth)).toBe(1440);
  await manager.keyboard.press('Tab');
  await manager.keyboard.press('Enter');
  for (const tab of [manager, page]) await tab.getByText('I have refunded $49.00 for order 1042').waitFor();
  await page.locator('[role=log][aria-busy=false]').waitFor();

  await say('Refund it again');
  await page.getByText('Order 1042 was already refunded ($49.00)').waitFor();
  expect(account.order(1042).refundedCents).toBe(4900);
  const { outcome } = await readTrace(store, runId, { scope: 'ada' });
  expect(outcome.results.flatMap(({ actions }) => actions.map(({ name }) => name))).toEqual([
    'look-up',
    'refund',
  ]);
});
