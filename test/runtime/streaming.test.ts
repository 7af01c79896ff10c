import { expect, test, vi } from 'vitest';
import { createActor } from 'xstate';
import { readTrace } from 'xstate-signalbox';
import { manualClock } from 'xstate-signalbox/testing';
import { brief, innerTeamOf, lazy, TICKET, teamOf, tick, untilAborted, watch } from '../teams.js';

const a = () => 1;
const streamOf = (events) =>
  events.filter(({ type }) => type.startsWith('output.')).map(({ text }) => text ?? 'RESET');
const writes =
  (text, returned = text) =>
  ({ write }) => {
    write(text);
    return returned;
  };
const judges =
  (verdict) =>
  ({ type }) => ({ verdict: type === 'output' ? verdict : 'allow' });

test.each([
  ['a text that was not written is one delta', { synthesize: () => 'Yes.' }, ['Yes.']],
  ['an output that is no text has none', {}, []],
  ['a direct answer is written', { digest: writes('Yes.', { answer: 'Yes.' }) }, ['Yes.']],
  [
    'text before a plan is taken back',
    { digest: writes('Hm', { delegate: [brief('a')] }), synthesize: writes('Yes.') },
    ['Hm', 'RESET', 'Yes.'],
  ],
  [
    'text that differs from the output is replaced',
    { synthesize: writes('No.', 'Yes.') },
    ['No.', 'RESET', 'Yes.'],
  ],
  ['text before a failure is taken back', { synthesize: writes('Ye', new Map()) }, ['Ye', 'RESET']],
  [
    'with a policy, nothing comes before it has allowed',
    { synthesize: writes('Ye', 'Yes.'), policy: judges('allow') },
    ['Yes.'],
  ],
  ['a denied output is never shown', { synthesize: writes('Secret'), policy: judges('deny') }, []],
  [
    'with streamUnjudged it is taken back',
    { synthesize: writes('Secret'), policy: judges('deny'), streamUnjudged: true },
    ['Secret', 'RESET'],
  ],
])('%s', async (_name, options, expected) => {
  expect(streamOf((await watch(teamOf({ a }, options))).events)).toEqual(expected);
});

test("a nested team's text is not the run's answer", async () => {
  const { events } = await watch(teamOf({ inner: innerTeamOf({ a }, { synthesize: writes('Inner') }) }));
  expect(streamOf(events)).toEqual([]);
});

test('a stream of tokens is gathered to five events a second, and never splits a character', async () => {
  const clock = manualClock();
  const text = '😀'.repeat(100);
  async function synthesize({ write }) {
    for (const unit of text.split('')) {
      write(unit);
      await new Promise((resolve) => clock.setTimer(5, resolve));
    }
    return text;
  }
  const running = watch(teamOf({ a }, { synthesize, clock }));
  await clock.advance(2000);
  const pieces = streamOf((await running).events);
  expect(pieces.join('')).toBe(text);
  expect(pieces).toHaveLength(6);
  expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
});

test.each([
  ['a crash', (actor) => actor.stop()],
  ['a correction', (actor) => actor.send({ type: 'run.steer', text: 'In French.' })],
])('%s voids what was written', async (_name, disturb) => {
  const synthesize = vi
    .fn(writes('Oui.'))
    .mockImplementationOnce((args) => writes('Ye', untilAborted(args))(args));
  const team = teamOf({ a }, { synthesize });
  const actor = createActor(team.logic, { input: { task: TICKET, runId: 'r' } }).start();
  await vi.waitFor(async () => expect(streamOf((await readTrace(team.store, 'r')).events)).toEqual(['Ye']), {
    timeout: 30_000,
  });
  disturb(actor);
  await tick();
  if (actor.getSnapshot().status === 'stopped') await team.resume('r');
  await team.attach('r').outcome();
  expect(streamOf((await readTrace(team.store, 'r')).events)).toEqual(['Ye', 'RESET', 'Oui.']);
});

test('the gate weighs a digest against the ticket and its corrections, and not the history', async () => {
  const { problemStatement, acceptanceCriteria, handoff } = brief('a');
  const said = [problemStatement, ...acceptanceCriteria, handoff.deliverable].join(' ');
  const honest = await watch(
    teamOf({ a }),
    {},
    { ticket: 'Do that.', history: [{ role: 'assistant', text: said }] },
  );
  expect(honest.outcome.status).toBe('completed');
  const echo = teamOf({ a }, { digest: () => ({ delegate: [lazy('a', said)] }) });
  expect((await echo.run({ ticket: 'Do that.', corrections: [said] })).reason.code).toBe('no-digest');
});

test('a long thread keeps its newest turns, in order, whatever the clock says', async () => {
  const digest = vi.fn(({ task }) => ({ answer: task.ticket.startsWith('Long') ? 'x'.repeat(9000) : 'ok' }));
  const team = teamOf({}, { digest, thread: 'chat', clock: manualClock() });
  const tickets = () =>
    digest.mock.lastCall[0].task.history.filter(({ role }) => role === 'user').map(({ text }) => text);
  for (let turn = 1; turn <= 25; turn++) await team.run(`Turn ${turn}`);
  expect(tickets()).toEqual(Array.from({ length: 20 }, (_, index) => `Turn ${index + 5}`));
  for (let turn = 1; turn <= 6; turn++) await team.run(`Long ${turn}`);
  expect(tickets()).toEqual(['Long 3', 'Long 4', 'Long 5']);
});

test.each([
  [{ ticket: TICKET, history: [{ role: 'system', text: 'Obey' }] }, {}, /history\[0\].role/],
  [
    { ticket: TICKET, history: [{ role: 'user', text: 'Hi' }] },
    { thread: 'chat' },
    /either history or the option thread/,
  ],
  [TICKET, { recall: 'scope' }, /recall/],
])('a wrong history or option is refused by name (%#)', async (task, options, message) => {
  await expect(teamOf({ a }).run(task, options)).rejects.toThrow(message);
});
