import { describe, expect, test } from 'vitest';
import { deleteRun, deleteRuns, deleteScope, deleteThread } from 'xstate-signalbox';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { topicModel } from '../adapters/ai/topic-model.js';
import { brief, teamOf } from '../teams.js';

const CHARGED = 'I was charged twice';
const PAYMENT = 'Duplicate payment on my card';

export function describeEmbeddings(where, createStore) {
  function desk(model = topicModel()) {
    const store = withEmbeddings(createStore(), { model, timeoutMs: 100 });
    let recalled;
    const digest = (args) => {
      recalled = args.recalled.map(({ ticket }) => ticket);
      return { delegate: [brief('clerk')] };
    };
    const team = teamOf({ clerk: () => 'done' }, { store, digest });
    const scope = crypto.randomUUID();
    /** Runs a ticket, and returns the tickets that it recalled. */
    const run = async (ticket, options = {}) => {
      expect(await team.run(ticket, { scope, ...options })).toMatchObject({ status: 'completed' });
      return recalled;
    };
    return { store, scope, run };
  }

  describe(`recall by meaning ${where}`, () => {
    test('a run recalls a ticket of its scope that shares no word with its own, and nothing unrelated', async () => {
      const { run, scope } = desk();
      await run(CHARGED);
      await run('Where is my parcel?');
      await run('Billing trouble', { scope: `${scope}-other` });
      expect(await run(PAYMENT)).toEqual([CHARGED]);
      expect(await run('Reset my password')).toEqual([]);
    });

    test("with recall: 'thread', only the thread's own turns are found", async () => {
      const { run } = desk();
      await run(CHARGED, { thread: 'ours' });
      await run('Billing trouble', { thread: 'theirs' });
      expect(await run(PAYMENT, { thread: 'ours', recall: 'thread' })).toEqual([CHARGED]);
    });

    test.each([
      ['deleteRun', (store, scope) => deleteRun(store, 'first', { scope })],
      ['deleteRuns', (store, scope) => deleteRuns(store, { scope, endedBefore: Date.now() + 60_000 })],
      ['deleteScope', (store, scope) => deleteScope(store, scope)],
      ['deleteThread', (store, scope) => deleteThread(store, 'chat', { scope })],
    ])('after %s, the run is not recalled', async (_name, remove) => {
      const { run, store, scope } = desk();
      await run(CHARGED, { runId: 'first', thread: 'chat' });
      const recall = () => store.knowledge.recall({ scope, text: PAYMENT, limit: 5 });
      expect(await recall()).toHaveLength(1);
      await remove(store, scope);
      expect(await recall()).toEqual([]);
    });

    test.each([
      ['fails', () => Promise.reject(new Error('Overloaded'))],
      ['hangs', () => new Promise(() => {})],
    ])(
      'while the model %s, runs recall by words and close, and it catches up later',
      async (_name, doEmbed) => {
        const model = topicModel();
        const working = model.doEmbed;
        const { run } = desk(Object.assign(model, { doEmbed }));
        await run(CHARGED);
        expect(await run('Charged again')).toEqual([CHARGED]);
        model.doEmbed = working;
        expect((await run(PAYMENT)).sort()).toEqual(['Charged again', CHARGED]);
      },
    );
  });
}
