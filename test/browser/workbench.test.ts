import { readFileSync } from 'node:fs';
import { tool } from 'ai';
import { expect, test, vi } from 'vitest';
import { exportRun, readTrace } from 'xstate-signalbox';
import * as z from 'zod';
import { startModel } from '../adapters/ai/servers/start-model.js';
import { soloTeam } from '../adapters/ai/teams.js';
import { askingTeam } from '../inspector/sample-runs.js';
import { brief, TICKET, teamOf, untilAborted } from '../teams.js';
import { soon } from './browser.js';
import { button, section, statusBecomes, texts, useViewer, view } from './viewer-page.js';

const { open, openRun } = useViewer();

/** A workbench with an empty store. `start` makes a run through its form. */
async function workbench(team) {
  const { store, viewer } = await view({ team });
  const page = await open(viewer.url);
  await page.getByRole('heading', { name: 'No runs yet' }).waitFor();
  await button(page, 'New run').waitFor();
  async function start(ticket = TICKET, prepare = () => {}) {
    await page.keyboard.press('n');
    await soon(() => page.evaluate(() => document.activeElement.tagName)).toBe('TEXTAREA');
    await page.keyboard.type(ticket);
    await prepare();
    await page.getByLabel('Ticket').press('Control+Enter');
  }
  const runId = () => new URLSearchParams(new URL(page.url()).hash.slice(1)).get('run');
  return { page, store, viewer, start, runId };
}

test('a run starts from the keyboard, with its attachments, constraints, scope and route, and can be exported', async () => {
  const reader = ({ inputs, constraints, route }) => ({ inputs, constraints, route });
  const digest = () => ({ delegate: [brief('reader', { inputs: ['diff'] })] });
  const { page, store, start, runId } = await workbench(teamOf({ reader }, { digest }));
  await start(TICKET, async () => {
    await page
      .getByLabel('Attach files')
      .setInputFiles({ name: 'diff.txt', mimeType: 'text/plain', buffer: Buffer.from('\ufeff+é') });
    await page.getByLabel('Constraints').fill('Read only\n\n');
    await page.getByLabel('Scope').fill('acme');
    await button(page, 'deep').click();
  });
  await statusBecomes(page, 'completed');
  expect((await readTrace(store, runId(), { scope: 'acme' })).outcome.output).toEqual({
    reader: { inputs: { diff: '+é' }, constraints: ['Read only'], route: 'deep' },
  });

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Export' }).click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toEqual(
    await exportRun(store, runId(), { scope: 'acme' }),
  );
});

test('a file that is not UTF-8 is named, and the form keeps what was typed', async () => {
  const { page, start } = await workbench(askingTeam());
  await start(TICKET, () =>
    page
      .getByLabel('Attach files')
      .setInputFiles({ name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('log', 'utf16le') }),
  );
  await page.getByRole('alert').getByText('log.txt is not UTF-8').waitFor();
  expect(await page.getByLabel('Ticket').inputValue()).toBe(TICKET);
});

test('each kind of question is answered in its own way, and an invalid answer can be corrected', async () => {
  const deploy = async ({ ask }) => [
    await ask('name', { text: 'Which order?' }),
    await ask('region', { text: 'Which region?', schema: z.enum(['eu', 'us']) }),
    await ask('count', { text: 'How many?', schema: z.number().max(5) }),
    await ask('go', { kind: 'approval', text: 'Go on?' }),
  ];
  const { page, store, start, runId } = await workbench(teamOf({ deploy }));
  const answer = async (text) => {
    await page.getByLabel('Your answer').fill(text);
    await button(page, 'Answer').click();
  };
  await start();
  await answer('42');
  await button(page, 'us').click();
  await page.getByLabel('Open question').getByText('How many?').waitFor();
  await answer('nine');
  await page.getByRole('alert').getByText('not valid JSON').waitFor();
  await answer('9');
  await page.getByRole('alert').getByText('<=5').waitFor();
  await answer('3');
  await button(page, 'Refuse').click();
  await statusBecomes(page, 'completed');
  expect((await readTrace(store, runId())).outcome.output).toEqual({ deploy: ['42', 'us', 3, false] });
});

test('a tool is approved with an edited input or refused with a reason, and its calls can then be read', async () => {
  const paying = (cents) => ({ calls: [['pay', { cents }]] });
  const { model, requests } = await startModel('compatible', [paying(200), paying(900), 'Refunded 150.']);
  const execute = vi.fn(({ cents }) => `Paid ${cents}`);
  const pay = tool({ inputSchema: z.object({ cents: z.int() }), needsApproval: true, execute });
  const { page, start } = await workbench(soloTeam({ model, tools: { pay } }));
  await start();
  await button(page, 'Edit the input').click();
  await page.getByLabel('Input').fill('{ "cents": 150 }');
  await button(page, 'Approve with this input').click();
  await page.getByLabel('Open question').getByText('900').waitFor();
  await page.getByLabel('Reason').fill('Too much');
  await page.getByLabel('Reason').press('Enter');
  await button(page, 'Refuse').click();
  await statusBecomes(page, 'completed');
  expect(execute.mock.calls.map(([input]) => input)).toEqual([{ cents: 150 }]);
  expect(requests[2].toolResults.at(-1)).toContain('Too much');

  await button(page, 'Open solo').click();
  const calls = section(page.getByRole('dialog'), 'Calls').locator('.call');
  await calls.first().click();
  await soon(() => calls.first().innerText()).toMatch(
    /^model.*System.*User.*Migration 0042 drops.*→ pay\(\{"cents":200/s,
  );
  expect(await calls.allInnerTexts()).toContainEqual(expect.stringMatching(/^tool\s+pay.*Paid 150/s));
});

test('the second click of a double click does not approve the next question', async () => {
  const approval = (text) => ({ kind: 'approval', text });
  const deploy = async ({ ask }) => [await ask('a', approval('First?')), await ask('b', approval('Second?'))];
  const { page, store, start, runId } = await workbench(teamOf({ deploy }));
  await start();
  await button(page, 'Approve').click();
  await page.getByLabel('Open question').getByText('Second?').waitFor();
  await button(page, 'Approve').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Refuse').click();
  await statusBecomes(page, 'completed');
  expect((await readTrace(store, runId())).outcome.output).toEqual({ deploy: [true, false] });
});

test('a running run is steered, and then cancelled after a confirmation', async () => {
  const digest = vi.fn(({ task }) => ({ delegate: [brief('reader', { angle: task.corrections.join() })] }));
  const { page, start } = await workbench(teamOf({ reader: untilAborted }, { digest }));
  await start();
  await button(page, 'Steer…').waitFor();
  await page.keyboard.press('s');
  await page.getByLabel('Correction').fill('Only the EU region');
  await button(page, 'Send the correction').click();
  await page.getByText('Correction: Only the EU region').waitFor();
  await soon(() => digest.mock.lastCall[0].task.corrections).toEqual(['Only the EU region']);

  await button(page, 'Cancel…').click();
  await button(page, 'Keep it').click();
  await statusBecomes(page, 'running');
  await button(page, 'Cancel…').click();
  await button(page, 'Cancel the run').click();
  await statusBecomes(page, 'cancelled');
  expect(await button(page, 'Steer…').count()).toBe(0);
});

test('a thread reads as a conversation, which goes on from the page', async () => {
  const digest = ({ task }) => ({ answer: `You said ${task.ticket}, after ${task.history.length} messages` });
  const { page, start } = await workbench(teamOf({ reader: () => 1 }, { digest }));
  await start('hello', () => page.getByLabel('Thread').fill('chat-1'));
  await statusBecomes(page, 'completed');
  await page.getByLabel('Next message').fill('again');
  await button(page, 'Send').click();
  const said = ['hello', 'You said hello, after 0 messages', 'again', 'You said again, after 2 messages'];
  await soon(() => texts(section(page, 'Conversation'), '.said')).toEqual(said);
  expect(await page.evaluate(() => document.activeElement.labels?.[0].textContent)).toBe('Next message');

  await page.getByRole('link', { name: 'Open this turn' }).click();
  await soon(() => texts(page, 'h1')).toEqual(['hello']);
  await soon(() => texts(section(page, 'Conversation'), '.said')).toEqual(said);
});

test('without a team, and for another team’s run, the page offers no write', async () => {
  const { store, viewer } = await view({ team: askingTeam({ name: 'other' }) });
  const foreign = await open(viewer.urlFor(await askingTeam({ store }).run(TICKET)));
  await foreign.getByText('another team’s').waitFor();
  const readOnly = await openRun(askingTeam);
  for (const page of [foreign, readOnly]) {
    expect(await page.getByLabel('Open question').innerText()).toContain('npx signalbox answer');
    expect(await page.getByRole('button', { name: /Answer|Steer|Cancel|fork/ }).count()).toBe(0);
  }
  expect(await button(readOnly, 'New run').count()).toBe(0);
});

test('an edited digest gets the gate’s verdict at once, and its fork is shown beside the origin', async () => {
  const spending = (tokens, work) =>
    vi.fn((toolkit) => {
      toolkit.spend({ inputTokens: tokens });
      return work(toolkit);
    });
  const scan = spending(
    100,
    ({ digest }) => `Read the ${/\w+(?= ledger)/.exec(digest.problemStatement)} export`,
  );
  const notes = spending(20, ({ inputs }) => `Notes: ${inputs.scan}`);
  const latency = spending(3000, () => 'No change');
  const digest = () => ({
    delegate: [brief('scan'), brief('notes', { inputs: ['scan'] }), brief('latency')],
  });
  const { page, start } = await workbench(teamOf({ scan, notes, latency }, { digest }));
  await start();
  await statusBecomes(page, 'completed');
  await button(page, 'Open scan').click();
  const panel = page.getByRole('dialog');
  await button(panel, 'Edit and fork…').click();
  const verdict = () => panel.getByLabel('Verdict').innerText();

  await panel.getByLabel('Problem').fill(brief('scan').problemStatement.replace('nightly', 'weekly'));
  await page.keyboard.press('Escape');
  await button(page, 'Edit and fork…').first().click();
  await panel.getByRole('checkbox', { name: 'notes' }).check();
  await soon(verdict).toContain('The gate refuses it.');
  expect(await button(panel, 'Fork').isDisabled()).toBe(true);
  await panel.getByRole('checkbox', { name: 'notes' }).uncheck();
  await soon(verdict).toMatch(/accepts it\.\s+Redoes\s+scan\s+notes\s+Keeps\s+latency/);
  expect(scan).toHaveBeenCalledOnce();

  await button(panel, 'Fork').click();
  const fork = section(page, 'Fork');
  await soon(() => texts(fork, '.heads .facts')).toEqual([
    expect.stringMatching(/^completed3,120 tokens/),
    expect.stringMatching(/^completed120 tokens/),
  ]);
  expect(await texts(fork, '.changed > summary')).toEqual(['scan edited', 'notes redone']);
  expect([new Set(await texts(fork, 'del')), new Set(await texts(fork, 'ins'))]).toEqual([
    new Set(['nightly']),
    new Set(['weekly']),
  ]);
  expect(await texts(fork, '.kept button')).toEqual(['latency']);
  expect([scan, notes, latency].map((work) => work.mock.calls.length)).toEqual([2, 2, 1]);
});

test('what fell short is redone in a fork with one click', async () => {
  const ledger = vi.fn(() => 'Read').mockRejectedValueOnce(new Error('Locked'));
  const { page, start } = await workbench(teamOf({ scan: () => 1, ledger }));
  await start();
  await button(page, 'Redo what fell short, in a fork').click();
  await soon(() => texts(section(page, 'Fork'), '.heads .status')).toEqual(['partial', 'completed']);
});
