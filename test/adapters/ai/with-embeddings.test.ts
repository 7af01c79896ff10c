import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { memoryStore } from 'xstate-signalbox';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { storeSuite } from 'xstate-signalbox/testing';
import { storedEntry } from '../../../src/testing/store-suite-samples.js';
import { describeEmbeddings } from '../../behaviour/describe-embeddings.js';
import { scratchFile } from '../../durability/scratch.js';
import { teamOf } from '../../teams.js';
import { topicModel } from './topic-model.js';

const CHARGED = 'I was charged twice';
const PAYMENT = 'Duplicate payment on my card';

const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
afterEach(() => warnings.mockClear());

function openSqlite() {
  const store = sqliteStore(scratchFile());
  onTestFinished(() => store.close());
  return store;
}

async function save({ knowledge }, ...tickets) {
  for (const ticket of tickets)
    await knowledge.saveEntries({ scope: 'acme', runId: ticket }, [storedEntry(ticket, ticket)]);
}

const recall = async ({ knowledge }, text, limit = 5) =>
  (await knowledge.recall({ scope: 'acme', text, limit })).map(({ ticket }) => ticket);
const many = (count, text) => Array.from({ length: count }, (_, n) => `${text} ${n}`);

describeEmbeddings('in memory', memoryStore);
describeEmbeddings('on SQLite', openSqlite);

for (const { name, run } of storeSuite(() => withEmbeddings(memoryStore(), { model: topicModel() })))
  if (!name.includes('vector')) test(`with embeddings, ${name}`, run);

test('a run of many delegations costs one call of the model, and one without a scope costs none', async () => {
  const model = topicModel();
  const team = teamOf({ a: () => 1, b: () => 2 }, { store: withEmbeddings(memoryStore(), { model }) });
  await team.run(CHARGED);
  expect(model.calls).toEqual([]);
  await team.run(CHARGED, { scope: 'acme' });
  model.calls.length = 0;
  await team.run(PAYMENT, { scope: 'acme' });
  expect(model.calls).toEqual([[PAYMENT]]);
});

test('a model that finds all texts similar still recalls nothing unrelated', async () => {
  const store = withEmbeddings(memoryStore(), { model: topicModel({ shared: 2 }) });
  await save(store, CHARGED, 'Where is my parcel?', 'Water the ferns');
  expect(await recall(store, PAYMENT)).toEqual([CHARGED]);
  expect(await recall(store, 'Paint a fence')).toEqual([]);
});

test('words decide between tickets of one meaning, and meaning comes before a shared word', async () => {
  const store = withEmbeddings(memoryStore(), { model: topicModel() });
  await save(store, 'Charge 7731 is wrong', CHARGED, 'Parcel 7731');
  expect(await recall(store, 'Payment 7731')).toEqual(['Charge 7731 is wrong', CHARGED, 'Parcel 7731']);
});

test('entries stored without a model get vectors, the newest 64 in each recall', async () => {
  const [plain, model] = [memoryStore(), topicModel()];
  await save(plain, CHARGED, ...many(100, 'Parcel'));
  const store = withEmbeddings(plain, { model });
  expect(await recall(store, PAYMENT)).toEqual([]);
  expect(model.calls.flat().filter((text) => text.startsWith('Parcel'))).toHaveLength(64);
  expect(await recall(store, PAYMENT)).toEqual([CHARGED]);
});

test('an old entry that its words find is not crowded out while it waits for a vector', async () => {
  const plain = memoryStore();
  await save(plain, CHARGED, ...many(100, 'Billing'));
  expect(await recall(withEmbeddings(plain, { model: topicModel() }), CHARGED, 1)).toEqual([CHARGED]);
});

test('runs that start together embed the old tickets once', async () => {
  const [plain, model] = [memoryStore(), topicModel()];
  await save(plain, ...many(10, 'Parcel'));
  const store = withEmbeddings(plain, { model });
  await Promise.all(many(5, 'Login trouble').map((text) => recall(store, text.slice(0, -2))));
  expect(model.calls.flat().filter((text) => text.startsWith('Parcel'))).toHaveLength(10);
});

const swapped = [/parcel|package/i, /charge|payment/i, /password/i];

test.each([
  ['name', { modelId: 'other', topics: swapped }],
  ['number of dimensions', { topics: swapped.slice(0, 2) }],
])('the vectors of a model with another %s are not compared, but made again', async (_name, changed) => {
  const plain = openSqlite();
  await save(withEmbeddings(plain, { model: topicModel() }), CHARGED, 'Where is my parcel?');
  expect(await recall(withEmbeddings(plain, { model: topicModel(changed) }), PAYMENT)).toEqual([CHARGED]);
});

test('a change of dimensions is noticed in a process that is running', async () => {
  const model = topicModel();
  const store = withEmbeddings(memoryStore(), { model });
  await save(store, CHARGED, 'Where is my parcel?');
  model.doEmbed = topicModel({ topics: swapped.slice(0, 2) }).doEmbed;
  expect(await recall(store, PAYMENT)).toEqual([CHARGED]);
});

test('a ticket that the model refuses does not keep others from their vectors', async () => {
  const [plain, model] = [memoryStore(), topicModel()];
  await save(plain, CHARGED, 'Refused');
  const doEmbed = (call) => (call.values.includes('Refused') ? Promise.reject('No') : model.doEmbed(call));
  const store = withEmbeddings(plain, { model: { ...model, doEmbed } });
  expect(await recall(store, PAYMENT)).toEqual([CHARGED]);
  expect(await recall(store, 'Refused')).toEqual(['Refused']);
});

test.each([
  ['no vectors', () => []],
  ['empty vectors', (values) => values.map(() => [])],
  ['vectors that are not numbers', (values) => values.map(() => [Number.NaN, 1])],
])('a model that gives %s is reported once, and recall goes by words', async (_name, answer) => {
  const doEmbed = async ({ values }) => ({ embeddings: answer(values), warnings: [] });
  const store = withEmbeddings(memoryStore(), { model: { ...topicModel(), doEmbed } });
  await save(store, CHARGED);
  expect(await recall(store, 'Charged again')).toEqual([CHARGED]);
  expect(warnings.mock.calls).toEqual([[expect.stringContaining('test/topics failed'), 'SignalboxWarning']]);
});

test('the model is sent the start of a long ticket, in whole characters', async () => {
  const model = topicModel();
  await recall(withEmbeddings(memoryStore(), { model }), `x${'🚦'.repeat(5000)}`);
  expect(model.calls[0]).toEqual([`x${'🚦'.repeat(999)}`]);
});

test("a store's other members still work, also those of a class", () => {
  class Own {
    #closed = false;
    journal = memoryStore().journal;
    knowledge = memoryStore().knowledge;
    get closed() {
      return this.#closed;
    }
    close() {
      this.#closed = true;
    }
  }
  const own = Object.freeze(new Own());
  const store = withEmbeddings(own, { model: topicModel() });
  store.close();
  expect([store.closed, 'close' in store, store.journal === own.journal]).toEqual([true, true, true]);
});

test('a store that keeps no vectors is refused by the name of the member', () => {
  const { journal, knowledge } = memoryStore();
  const store = { journal, knowledge: { ...knowledge, recallNearest: undefined } };
  expect(() => withEmbeddings(store, { model: topicModel() })).toThrow(
    expect.objectContaining({
      code: 'unsupported-store',
      message: expect.stringContaining('knowledge.recallNearest'),
    }),
  );
});

test.each([
  [undefined, { model: topicModel() }, /needs a store/],
  [memoryStore(), {}, /model/],
  [memoryStore(), { model: { doGenerate() {} } }, /must be an embedding model/],
  [memoryStore(), { model: topicModel(), timeoutMs: 0 }, /timeoutMs/],
])('invalid arguments are refused at once (%#)', (store, options, message) => {
  expect(() => withEmbeddings(store, options)).toThrow(message);
});
