import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { listRuns, readTrace } from 'xstate-signalbox';
import { replayRun } from 'xstate-signalbox/testing';
import { topicModel } from '../adapters/ai/topic-model.js';
import { answerOf, deskTeam, noticeBy, readDeskStore, scope, ticketOf } from './desk-team.js';

export const readDeskFixture = (name: string) =>
  gunzipSync(readFileSync(new URL(`fixtures/format-2/${name}.gz`, import.meta.url)));

const ENDED = [
  ['finished', answerOf(1041)],
  ['corrected', answerOf(1043)],
  ['fork', answerOf(1041, 'letter')],
];

function watchTeam(store?) {
  const ran = [];
  return { team: deskTeam(store, (work) => ran.push(work)), ran };
}

/**
 * The tests of a store of format 2, and of the recordings that were exported from it. `copy` is as for
 * `testPackedStore`. What was read from the store when it was written is in the fixture `<kind>.json`.
 */
export function testDeskStore(kind: 'sqlite' | 'postgres', copy) {
  const frozen = JSON.parse(readDeskFixture(`${kind}.json`).toString());
  const openCopy = async () => (await copy())();

  test('it gives the summaries, traces and recordings that were read when it was written', async () => {
    const runs = await readDeskStore(await openCopy());
    expect(Object.keys(runs).sort()).toEqual(['corrected', 'crashed', 'finished', 'fork', 'waiting']);
    expect(runs).toMatchObject(frozen);
    expect(runs.finished.summary).toMatchObject({ thread: 'chat', metadata: { plan: 'pro' } });
    expect(runs.finished.trace.calls.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['lookup', 'refund', 'send']),
    );
    expect(runs.corrected.trace.events).toContainEqual(expect.objectContaining({ type: 'run.steered' }));
    expect(runs.fork.trace.forkOf).toBe('finished');
  });

  test.each(ENDED)('the run "%s" gives its outcome, and runs nothing', async (runId, output) => {
    const { team, ran } = watchTeam(await openCopy());
    expect(await team.resume(runId, { scope })).toMatchObject({ status: 'completed', output });
    expect(ran).toEqual([]);
  });

  test('a waiting run still waits for its approval, and then repeats no model call or tool call', async () => {
    const { team, ran } = watchTeam(await openCopy());
    const { questions } = await team.resume('waiting', { scope });
    expect(questions).toMatchObject([{ kind: 'approval', data: { input: { order: 1044 } } }]);
    const { output } = await team.resume('waiting', { scope, answers: { [questions[0].id]: true } });
    expect(output).toBe(answerOf(1044));
    expect(ran).toEqual(['refund 1044', 'model: report', 'send email', 'synthesize']);
  });

  test('a crashed run goes on from the model call that was not stored', async () => {
    const { team, ran } = watchTeam(await openCopy());
    const { questions } = await team.resume('crashed', { scope });
    expect(ran).toEqual(['model: refund']);
    const { output } = await team.resume('crashed', { scope, answers: { [questions[0].id]: true } });
    expect(output).toBe(answerOf(1045));
  });

  test.each([
    ['finished', 1041],
    ['corrected', 1043],
    ['fork', 1041],
  ])('a fork of the run "%s" redoes only the edited work', async (runId, order) => {
    const { team, ran } = watchTeam(await openCopy());
    const fork = await team.fork(runId, { scope, digests: { notice: noticeBy('phone') } });
    expect((await fork.outcome()).output).toBe(answerOf(order, 'phone'));
    expect(ran).toEqual(['send phone', 'synthesize']);
  });

  test("a thread's next turn is told of the old turns and their correction", async () => {
    const store = await openCopy();
    const { runId } = await deskTeam(store).run(ticketOf(1046), { scope, thread: 'chat' });
    const [planning] = (await readTrace(store, runId, { scope })).calls;
    for (const text of [ticketOf(1041), 'Sorry, I meant order 1043', answerOf(1043)])
      expect(JSON.stringify(planning.input)).toContain(text);
    const { runs } = await listRuns(store, { scope, thread: 'chat' });
    expect(runs.map((run) => run.runId).sort()).toEqual(['corrected', 'finished', runId].sort());
  });

  test('its vectors find a ticket that shares no word, and are not made again', async () => {
    const embeddings = topicModel();
    const { knowledge } = deskTeam(await openCopy(), undefined, embeddings).store;
    const recalled = await knowledge.recall({ scope, team: 'desk', text: 'Payment taken twice', limit: 10 });
    expect(recalled.map(({ ticket }) => ticket)).toContain(ticketOf(1041));
    expect(embeddings.calls.flat()).not.toContain(ticketOf(1041));
  });

  test.each(ENDED)(
    'the recording of "%s" replays with no change, and calls nothing',
    async (runId, output) => {
      const { team, ran } = watchTeam();
      expect(await replayRun(team, frozen[runId].recording)).toMatchObject({
        outcome: { output },
        changes: [],
      });
      expect(ran).toEqual([]);
    },
  );

  test.each(ENDED)(
    'the recording of "%s" answers the tools and the approval of a real specialist',
    async (runId, output) => {
      const { team, ran } = watchTeam();
      const { outcome } = await replayRun(team, frozen[runId].recording, { real: ['billing'] });
      expect(outcome.output).toBe(output);
      expect([...new Set(ran)]).toEqual(['model: lookup', 'model: refund', 'model: report']);
    },
  );
}
