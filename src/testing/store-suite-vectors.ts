import type { KnowledgeRepository, VectorFilter } from '../recall/knowledge.js';
import { awkwardStrings, type Cases, checkEqual } from './store-suite-checks.js';
import { storedEntry } from './store-suite-samples.js';

type Vectors = Required<KnowledgeRepository>;

const ALL: VectorFilter = { scope: 'acme', model: 'm', limit: 10 };

/** The case passes at once for a store that keeps no vectors. */
const whereOffered =
  (check: (knowledge: Vectors) => Promise<void>): Cases[string] =>
  async ({ knowledge }) => {
    const offered = [knowledge.listUnembedded, knowledge.saveVectors, knowledge.recallNearest].filter(
      Boolean,
    );
    if (offered.length === 0) return;
    checkEqual('how many of listUnembedded, saveVectors and recallNearest are offered', offered.length, 3);
    await check(knowledge as Vectors);
  };

/** Adds a run whose ticket is its id. */
async function add(
  knowledge: Vectors,
  runId: string,
  vector?: number[],
  { scope = 'acme', team = 'ops' } = {},
) {
  await knowledge.saveEntries({ scope, runId }, [storedEntry(runId, runId, { team })]);
  if (vector) await embed(knowledge, { ...ALL, scope, runIds: [runId] }, () => vector);
}

async function embed(knowledge: Vectors, filter: VectorFilter, vectorOf: (ticket: string) => number[]) {
  const tickets = await knowledge.listUnembedded(filter);
  await knowledge.saveVectors(
    filter,
    tickets.map((each) => ({ ...each, vector: vectorOf(each.ticket) })),
  );
}

const nearest = async (knowledge: Vectors, filter: Partial<VectorFilter> = {}) =>
  (await knowledge.recallNearest({ ...ALL, ...filter }, [1, 0])).map(({ entry }) => entry.ticket);

const unembedded = async (knowledge: Vectors, filter: Partial<VectorFilter> = {}) =>
  (await knowledge.listUnembedded({ ...ALL, ...filter })).map(({ ticket }) => ticket);

export const vectorCases: Cases = {
  'vectors, where offered, give whole entries by cosine similarity': whereOffered(async (knowledge) => {
    await add(knowledge, 'near', [30, 40]);
    await add(knowledge, 'same', [0.01, 0]);
    await add(knowledge, 'opposite', [-1, 0]);
    await add(knowledge, 'zero', [0, 0]);
    await add(knowledge, 'none');
    const found = await knowledge.recallNearest(ALL, [2, 0]);
    checkEqual(
      'entries',
      found.map(({ entry }) => entry),
      ['same', 'near', 'zero', 'opposite'].map((id) => storedEntry(id, id).entry),
    );
    const tenths = found.map(({ similarity }) => Math.round(similarity * 10));
    checkEqual('tenths of similarity', tenths, [10, 6, 0, -10]);
    found[0]?.entry.digest.decisions.push('changed');
    checkEqual('after a change', (await knowledge.recallNearest(ALL, [2, 0]))[0]?.entry.digest.decisions, []);
    checkEqual('with a limit', await nearest(knowledge, { limit: 2 }), ['same', 'near']);
  }),

  'vectors, where offered, keep to a scope, a team and the runs named': whereOffered(async (knowledge) => {
    await add(knowledge, 'a', [1, 2]);
    await add(knowledge, 'b', [1, 1], { team: 'sales' });
    await add(knowledge, 'c', [1, 0], { scope: 'other' });
    await add(knowledge, 'd', [1, 0], { scope: '' });
    const expected: [Partial<VectorFilter>, string[]][] = [
      [{}, ['b', 'a']],
      [{ limit: 1 }, ['b']],
      [{ team: 'ops', limit: 1 }, ['a']],
      [{ runIds: ['a', 'c'], limit: 1 }, ['a']],
      [{ runIds: [] }, []],
      [{ scope: 'other' }, ['c']],
      [{ scope: '' }, []],
    ];
    for (const [filter, tickets] of expected) {
      const name = JSON.stringify(filter);
      checkEqual(`nearest ${name}`, await nearest(knowledge, filter), tickets);
      checkEqual(`unembedded ${name}`, await unembedded(knowledge, { ...filter, model: 'new' }), tickets);
    }
  }),

  "a ticket's vector, where offered, is replaced by that of another model": whereOffered(
    async (knowledge) => {
      await add(knowledge, 'a', [1, 0]);
      checkEqual('unembedded', await unembedded(knowledge), []);
      checkEqual('by a new model', await nearest(knowledge, { model: 'new' }), []);
      await embed(knowledge, { ...ALL, model: 'new' }, () => [1, 1]);
      checkEqual('then by the new model', await nearest(knowledge, { model: 'new' }), ['a']);
      checkEqual('then by the old model', await nearest(knowledge), []);
    },
  ),

  'the entries of one ticket share its vector, where offered': whereOffered(async (knowledge) => {
    const entries = [
      storedEntry('r', 'outer', { key: '1' }),
      storedEntry('r', 'outer', { key: '2' }),
      storedEntry('r', 'inner', { key: '3' }),
    ];
    await knowledge.saveEntries({ scope: 'acme', runId: 'r' }, entries);
    checkEqual('tickets', (await unembedded(knowledge)).sort(), ['inner', 'outer']);
    await embed(knowledge, ALL, (ticket) => (ticket === 'outer' ? [1, 0] : [0, 1]));
    checkEqual('entries', await nearest(knowledge), ['outer', 'outer', 'inner']);
    checkEqual('with a limit', await nearest(knowledge, { limit: 1 }), ['outer']);
  }),

  'vectors, where offered, are all compared, however many there are': whereOffered(async (knowledge) => {
    const entries = Array.from({ length: 1100 }, (_, n) => storedEntry('r', `${n}`, { key: `${n}` }));
    await knowledge.saveEntries({ scope: 'acme', runId: 'r' }, entries);
    const near = ['0', '99', '100', '1099'];
    await embed(knowledge, { ...ALL, limit: 2000 }, (ticket) => (near.includes(ticket) ? [1, 0] : [0, 1]));
    checkEqual('nearest', (await nearest(knowledge, { limit: 4 })).sort(), near.sort());
  }),

  'vectors, where offered, go with their run and are not saved after it': whereOffered(async (knowledge) => {
    await add(knowledge, 'kept', [1, 0], { scope: 'other' });
    for (const runId of ['a', 'b']) await add(knowledge, runId, [1, 0]);
    await add(knowledge, 'late');
    const late = (await knowledge.listUnembedded(ALL)).map((each) => ({ ...each, vector: [1, 0] }));
    for (const runId of ['b', 'late']) await knowledge.delete({ scope: 'acme', runId });
    await knowledge.saveVectors(ALL, late);
    for (const runId of ['b', 'late']) await add(knowledge, runId);
    checkEqual('after runs are deleted', await nearest(knowledge), ['a']);
    await knowledge.delete({ scope: 'acme' });
    await add(knowledge, 'a');
    checkEqual('after the scope is deleted', await nearest(knowledge), []);
    checkEqual('in another scope', await nearest(knowledge, { scope: 'other' }), ['kept']);
  }),

  'any string names a scope, team, run or model of vectors, where offered': whereOffered(
    async (knowledge) => {
      const filterOf = (text: string) => ({
        scope: text,
        team: text,
        model: text,
        runIds: [text],
        limit: 10,
      });
      for (const text of awkwardStrings) {
        await add(knowledge, text, undefined, { scope: text, team: text });
        await embed(knowledge, filterOf(text), () => [1, 0]);
      }
      for (const text of awkwardStrings)
        checkEqual('nearest', await nearest(knowledge, filterOf(text)), [text]);
    },
  ),
};
