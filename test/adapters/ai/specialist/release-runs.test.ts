import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { z } from 'zod';
import { releaseDesk, releaseRuns } from './release-desk.js';

const journals = readFileSync(new URL('fixtures/release-0.1.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Answers the question at which the release left the run. `changes` is what a deploy did to the tool. */
async function resume(runId, answer, changes = {}) {
  const { run, entries, events, digests } = journals.find(({ run }) => run.runId === runId);
  const store = memoryStore();
  const lease = await store.journal.create(run, { entries: [], events: [] });
  await store.journal.append(lease, { entries, events, status: run.status });
  await store.knowledge.saveDigests(run, digests);
  await store.journal.release(lease);

  const { id } = events.findLast(({ type }) => type === 'question.asked').question;
  const { team, model, log } = releaseDesk(store, { ...releaseRuns[runId], ...changes });
  const outcome = await team.resume(runId, { answers: { [id]: answer } });
  const messages = model.doGenerateCalls.at(-1)?.prompt.filter(({ role }) => role === 'tool') ?? [];
  return {
    outcome,
    log,
    heard: messages.flatMap(({ content }) => content.map(({ output }) => output.value)),
  };
}

const denied = expect.stringContaining('denied');

test.each([
  ['after a finished call', ['pay 200 EUR', 'model 3'], ['look 1142', 'pay 200 EUR']],
  [
    'beside a call that needs no approval',
    ['look 1142', 'pay 200 EUR', 'model 2'],
    ['look 1142', 'pay 200 EUR'],
  ],
  ['with a function', ['pay 60 EUR', 'pay 200 EUR', 'model 3'], ['pay 50 EUR', 'pay 60 EUR', 'pay 200 EUR']],
  [
    'with one of two answers given',
    ['pay 200 EUR', 'pay 300 EUR', 'model 2'],
    ['pay 200 EUR', 'pay 300 EUR'],
  ],
  [
    'after a yes, a no and an invalid call',
    ['pay 200 EUR', 'model 5'],
    ['pay 10 EUR', denied, expect.stringContaining('Invalid input'), 'pay 200 EUR'],
  ],
])('a run that release 0.1 left waiting %s resumes with no call repeated', async (runId, log, heard) => {
  expect(await resume(runId, true)).toMatchObject({
    outcome: { status: 'completed', output: { clerk: 'Settled.' } },
    log,
    heard,
  });
});

test.each(Object.keys(releaseRuns))(
  'a refusal holds in a run that release 0.1 left waiting %s, though the tool now takes anything unasked',
  async (runId) => {
    const { outcome, log, heard } = await resume(runId, false, { needsApproval: false, cents: z.number() });
    const refused = runId === 'with one of two answers given' ? 300 : 200;

    expect(outcome.status).toBe('completed');
    expect(log.filter((line) => [`pay ${refused} EUR`, 'pay 20 EUR', 'pay 0.5 EUR'].includes(line))).toEqual(
      [],
    );
    expect(heard.at(-1)).toEqual(denied);
  },
);
