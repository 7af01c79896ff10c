import { createServer } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inRepo, soon, useBrowser } from './browser.js';

const open = useBrowser();

// The development server, since StrictMode does nothing in a production build.
let server;
beforeAll(async () => {
  server = await createServer({
    root: inRepo('examples/react'),
    logLevel: 'error',
    server: { port: 0, watch: null },
  });
  await server.listen();
});
afterAll(() => server?.close());

/** The app logs each event's type and path. */
async function openApp() {
  const logged = [];
  const page = await open(server.resolvedUrls.local[0], (opened) =>
    opened.on('console', (line) => logged.push(line.text())),
  );
  const count = (start) => logged.filter((line) => line.startsWith(start)).length;
  const verdict = () => page.getByRole('region', { name: 'Verdict' }).innerText();
  const check = async (draft) => {
    await page.getByLabel('Draft').fill(draft);
    await page.getByRole('button', { name: 'Check the draft' }).click();
  };
  const question = (address) => page.getByRole('group', { name: `May ${address} be made public?` });
  return { page, count, verdict, check, question };
}

/** The app with the check of its sample cancelled, and that of `draft` begun. */
async function openWith(draft) {
  const app = await openApp();
  await app.page.getByRole('button', { name: 'Cancel' }).click();
  await app.check(draft);
  return app;
}

test('under StrictMode the team runs once, and takes the person’s answer', async () => {
  const { page, count, verdict } = await openApp();
  await page.getByText('Searched every paragraph for placeholders').waitFor();
  await page
    .getByRole('group', { name: 'May billing@example.com be made public?' })
    .getByRole('button', { name: 'No' })
    .click();

  const shown = await verdict();
  for (const note of [
    'a sentence of 39 words',
    'still says “[link]”',
    'Remove the address billing@example.com',
  ])
    expect(shown).toContain(note);
  await soon(() => count('run.finished')).toBe(1);
  expect(
    [
      'run.started',
      'digest.accepted',
      'delegation.started',
      'progress readability',
      'signal.routed placeholders',
    ].map(count),
  ).toEqual([1, 3, 3, 4, 1]);
});

test('progress is live, and a check can be cancelled and made again', async () => {
  const { page, verdict, check } = await openApp();
  await page.getByRole('button', { name: 'Yes' }).click();
  await check('A short line.\n\n'.repeat(500));
  await page.getByText(/Reading paragraph \d+ of 500/).waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await soon(verdict).toContain('cancelled');

  await check('Version 4.2 is out.');
  await soon(verdict).toBe('Ready to post');
});

test('a double click answers one question, and leaves the next to be read', async () => {
  const { page, verdict, question } = await openWith('Write to a@example.com or b@example.com.');
  await question('a@example.com').getByRole('button', { name: 'Yes' }).click();
  await question('b@example.com').waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await question('b@example.com').getByRole('button', { name: 'No' }).click({ timeout: 10_000 });
  await soon(verdict).toMatch(/^Not ready yet\s+Remove the address b@example.com.$/);
});

test('the verdict clears when the draft is edited', async () => {
  const { page, verdict } = await openWith('Version 4.2 is out.');
  await soon(verdict).toBe('Ready to post');
  await page.getByLabel('Draft').fill('Version 4.2 is out. TODO');
  await soon(() => page.getByText('Ready to post').count()).toBe(0);
});

test('a long address wraps on a phone, in the question and in the verdict', async () => {
  const address = `${'a'.repeat(64)}@example.com`;
  const { page, verdict, question } = await openWith(`Write to ${address}.`);
  await page.setViewportSize({ width: 390, height: 800 });
  const pageWidth = () => page.evaluate('document.documentElement.scrollWidth');
  await question(address).waitFor();
  const cancel = await page.getByRole('button', { name: 'Cancel' }).boundingBox();
  expect(cancel.x + cancel.width).toBeLessThanOrEqual(390);
  expect(await pageWidth()).toBe(390);
  await question(address).getByRole('button', { name: 'No' }).click();
  await soon(verdict).toContain(address);
  expect(await pageWidth()).toBe(390);
});

test('the focus follows the check to each question and to the verdict, which is announced', async () => {
  const { page, question } = await openWith(`a@example.com b@example.com${'\n\nA line.'.repeat(15)}`);
  const focused = () => page.locator(':focus').allInnerTexts();
  for (const address of ['a@example.com', 'b@example.com']) {
    await soon(focused).toEqual([expect.stringMatching(`^May ${address} be made public`)]);
    await question(address).getByRole('button', { name: 'Yes', disabled: false }).waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
  }
  await soon(focused).toEqual([expect.stringMatching(/^(Checking|Ready to post)$/)]);
  await soon(focused).toEqual(['Ready to post']);
  expect(await page.getByRole('status').innerText()).toBe('Ready to post');
});

test('an address in any script is asked about whole, and a version of a package is no address', async () => {
  const addresses = ['jürgen.müller@example.de', "o'neil@bücher.example", 'иван@пример.рф'];
  const { verdict, question } = await openWith(
    `Get pkg@4.2.0 or pkg@5.0.0-rc.1 from '${addresses.join("', ")}.`,
  );
  for (const address of addresses) await question(address).getByRole('button', { name: 'No' }).click();
  expect((await verdict()).split(/\n+/).slice(1)).toEqual(
    addresses.map((one) => `Remove the address ${one}.`),
  );
});
