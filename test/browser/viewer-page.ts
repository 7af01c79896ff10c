import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, onTestFinished } from 'vitest';
import { startViewer } from 'xstate-signalbox/inspector';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { TICKET } from '../teams.js';
import { inRepo, soon, useBrowser } from './browser.js';

/** Builds the viewer's page, and gives a file one browser. */
export function useViewer() {
  const open = useBrowser();
  // In a process of its own, since the tests' NODE_ENV would leave a development build in dist.
  beforeAll(() =>
    promisify(execFile)(
      process.execPath,
      [inRepo('node_modules/vite/bin/vite.js'), 'build', inRepo('inspector/page')],
      {
        env: { ...process.env, NODE_ENV: 'production' },
      },
    ),
  );

  async function openRun(makeTeam, ticket = TICKET) {
    const { store, viewer } = await view();
    const page = await open(viewer.urlFor(await makeTeam({ store }).run(ticket)));
    await page.locator('.tracks svg').waitFor();
    return page;
  }
  return { open, openRun };
}

/** The viewer has a connection of its own to the file, as it has when another process drives the run. */
export async function view(options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'signalbox-viewer-'));
  const [store, viewed] = [sqliteStore(join(folder, 'runs.db')), sqliteStore(join(folder, 'runs.db'))];
  const viewer = await startViewer({ store: viewed, ...options });
  onTestFinished(async () => {
    await viewer.close();
    store.close();
    viewed.close();
    rmSync(folder, { recursive: true });
  });
  return { store, viewer };
}

export async function addressPrintedBy({ seen }) {
  await soon(() => seen.stdout + seen.stderr).toMatch(/http:\S+\s/);
  return /http:\S+/.exec(seen.stdout + seen.stderr)[0];
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const lit = (page) => texts(page, '.state.lit text:first-of-type');
export const section = (page, name) => page.getByRole('region', { name, exact: true });
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const statusBecomes = (page, status) =>
  soon(() => texts(page, '.overview > .facts .status')).toEqual([status]);
export const figure = (page, name) =>
  page.locator('.figures div', { hasText: name }).locator('dd').innerText();

/** A promise that a test resolves when a specialist may go on. */
export function gate() {
  let release;
  const opened = new Promise((resolve) => {
    release = resolve;
  });
  return { opened, release };
}
