import { randomUUID } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { deleteThread, listRuns } from 'xstate-signalbox';
import { brief, TICKET, teamOf, untilAborted, watch } from '../teams.js';

/** What a conversation does on every backend. `host` is as for `describeBehaviour`. */
export function describeThreads(where: string, host) {
  async function serve(members, options = {}) {
    const store = await host.store();
    const team = await host.serve(teamOf(members, { ...options, store }));
    return { team, store, turn: { scope: randomUUID(), thread: 'chat' } };
  }

  describe(`a thread ${where}`, () => {
    test('a turn gets the earlier turns of its own scope and thread, and a specialist gets none', async () => {
      const digest = vi.fn(() => ({ delegate: [brief('a')] }));
      const a = vi.fn(() => 1);
      const { team, turn } = await serve({ a }, { digest, synthesize: ({ task }) => `On: ${task.ticket}` });
      const { runId } = await team.run('First question', turn);
      await team.run('Another chat', { ...turn, thread: 'other' });
      await team.run('Another user', { ...turn, scope: randomUUID() });
      await team.run('And the second one too', turn);

      expect(digest.mock.lastCall[0].task.history).toEqual([
        { role: 'user', text: 'First question', runId, status: 'completed' },
        { role: 'assistant', text: 'On: First question', runId, status: 'completed' },
      ]);
      expect(JSON.stringify(a.mock.calls)).not.toContain('First question');
    });

    test("an earlier turn's attachment can be named as an input, and the newest of a name wins", async () => {
      const digest = ({ task }) =>
        task.ticket === TICKET
          ? { delegate: [brief('a', { inputs: ['log', 'diff'] })] }
          : { answer: 'Noted.' };
      const { team, turn } = await serve({ a: ({ inputs }) => inputs }, { digest });
      await team.run({ ticket: 'Keep these', attachments: { log: 'old', diff: 'the diff' } }, turn);
      await team.run({ ticket: 'And this', attachments: { log: 'new' } }, turn);
      expect((await team.run(TICKET, turn)).output).toEqual({ a: { log: 'new', diff: 'the diff' } });
      expect((await team.run(TICKET, { ...turn, thread: 'other' })).reason.message).toContain(
        'unknown-input',
      );
    });

    test('of turns that start at once one runs, and a turn that waits blocks nothing', async () => {
      const a = (args) => (args.constraints.length ? args.ask('go', { text: 'Go?' }) : untilAborted(args));
      const { team, turn } = await serve({ a });
      expect((await team.run({ ticket: TICKET, constraints: ['Ask first'] }, turn)).status).toBe('waiting');
      const starts = await Promise.allSettled([1, 2, 3].map(() => team.start(TICKET, turn)));
      expect(starts.map(({ reason }) => reason?.code).sort()).toEqual([
        'thread-busy',
        'thread-busy',
        undefined,
      ]);
      const run = starts.find(({ value }) => value).value;
      await expect(team.start(TICKET, { ...turn, runId: run.runId })).rejects.toMatchObject({
        code: 'run-exists',
      });
      await run.cancel();
    });

    test('recall is by scope, by thread, or off', async () => {
      const { team, turn } = await serve({ a: () => 1 });
      const mine = await team.run(TICKET, turn);
      const theirs = await team.run(TICKET, { ...turn, thread: 'other' });
      const recalled = async (recall) => {
        const [event] = (await watch(team, { ...turn, recall })).of('knowledge.recalled');
        return event?.entries.map(({ runId }) => runId) ?? [];
      };
      expect(await recalled('thread')).toEqual([mine.runId]);
      expect(await recalled(false)).toEqual([]);
      expect(await recalled(true)).toContain(theirs.runId);
    });

    test('a thread is deleted whole, with what was learned from it', async () => {
      const { team, store, turn } = await serve({ a: () => 1 });
      for (const thread of ['chat', 'chat', 'other']) await team.run(TICKET, { ...turn, thread });
      await deleteThread(store, 'chat', { scope: turn.scope });
      const { runs } = await listRuns(store, { scope: turn.scope });
      expect(runs).toMatchObject([{ thread: 'other' }]);
      const entries = await store.knowledge.recall({ scope: turn.scope, text: TICKET, limit: 5 });
      expect(entries.map(({ runId }) => runId)).toEqual([runs[0].runId]);
    });

    test('what synthesize writes is stored in pieces that add up to the output', async () => {
      const synthesize = ({ write }) => {
        for (const word of ['It ', 'can ', 'ship']) write(word);
        return 'It can ship today.';
      };
      const { team } = await serve({ a: () => 1 }, { synthesize });
      expect((await watch(team)).of('output.delta').map(({ text }) => text)).toEqual([
        'It ',
        'can ship',
        ' today.',
      ]);
    });
  });
}
