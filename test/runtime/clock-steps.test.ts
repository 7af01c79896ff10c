import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { scratchFile } from '../durability/scratch.js';
import { TICKET, teamOf, watch } from '../teams.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

afterEach(() => vi.restoreAllMocks());

/** Returns a function that sets the wall clock off by some milliseconds. Timers are not touched. */
function settableClock() {
  const { now } = Date;
  return (offsetMs) => void vi.spyOn(Date, 'now').mockImplementation(() => now() + offsetMs);
}

test.each([
  [[-11 * MINUTE]],
  [[11 * MINUTE]],
  [[-DAY]],
  [[DAY]],
  [[DAY, 0]],
  [[-DAY, 0]],
  [[-DAY, DAY, -DAY]],
])('a clock that is set off by %j ms fails no run, and its events stay in order', async (offsets) => {
  const setClock = settableClock();
  async function execute({ step }) {
    for (const [index, offset] of offsets.entries()) await step(`set ${index}`, () => setClock(offset));
    return sleep(5, 'done');
  }
  const team = teamOf(
    { a: { execute, timeoutMs: 5 * MINUTE } },
    { store: sqliteStore(scratchFile()), synthesize: ({ step }) => step('write', () => sleep(5, 'ok')) },
  );
  const { outcome, events } = await watch(team, { budget: { timeMs: 8 * MINUTE } });

  expect(outcome).toMatchObject({ status: 'completed', output: 'ok' });
  const times = events.map(({ at }) => at);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
});

test.each([
  [DAY, DAY],
  [DAY, 0],
  [-DAY, -DAY],
  [-DAY, 0],
  [0, -DAY],
])(
  'a run with time limits goes on when the clock is off by %i ms before a wait, and %i after',
  async (before, after) => {
    const setClock = settableClock();
    async function execute({ step, ask }) {
      await step('set', () => setClock(before));
      await ask('go', { text: 'Go?' });
      return sleep(5, 'done');
    }
    const team = teamOf({ a: { execute, timeoutMs: 5 * MINUTE } }, { budget: { timeMs: 8 * MINUTE } });
    const { runId } = await team.run(TICKET);
    setClock(after);

    expect((await team.resume(runId, { answers: { q1: true } })).output).toEqual({ a: 'done' });
  },
);
