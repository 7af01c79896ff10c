import { APICallError } from 'ai';
import { MockEmbeddingModelV3 } from 'ai/test';
import { describe, expect, test, vi } from 'vitest';
import { createTeam, memoryStore, readTrace, specialist } from 'xstate-signalbox';
import { embeddingJudge } from 'xstate-signalbox/ai';

const TICKET = 'I was charged twice';
const MEANINGS = [/charged|billed|debited/, /parcel|package/, /resolved|satisfied|handled/, /ledger/];

/** One dimension for each meaning, one for all other texts, and one that every text shares. */
function toVector(text, shared) {
  const meaning = MEANINGS.findIndex((pattern) => pattern.test(text));
  return [...MEANINGS.map((_, at) => Number(at === meaning)), Number(meaning < 0), shared];
}

const modelOf = ({ shared = 0, usage = { tokens: 200 }, doEmbed } = {}) =>
  new MockEmbeddingModelV3({
    maxEmbeddingsPerCall: 96,
    doEmbed:
      doEmbed ??
      (async ({ values }) => ({
        embeddings: values.map((text) => toVector(text, shared)),
        usage,
        warnings: [],
      })),
  });

const paraphrase = {
  problemStatement: 'A shopper got billed double on a bank card',
  acceptanceCriteria: ['It is resolved'],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'solo', deliverable: 'A reply' },
};
const honest = { ...paraphrase, acceptanceCriteria: ['It is resolved', 'The ledger shows one capture'] };

async function judge(digest, { model = modelOf(), price, task = TICKET } = {}) {
  const execute = vi.fn(() => 'Refunded.');
  const store = memoryStore();
  const rejections = [];
  const team = createTeam({
    name: 'support',
    specialists: { solo: specialist({ description: 'Refunds', execute }) },
    coordinator: { digest: () => ({ delegate: [digest] }) },
    policy: embeddingJudge({ model, price }),
    store,
  });
  const outcome = await team.run(task, { onEvent: (event) => rejections.push(...(event.rejections ?? [])) });
  return { outcome, execute, rejections, store, calls: model.doEmbedCalls };
}

describe.each([
  ['near 0', 0],
  ['near 0.9', 3],
])('with a model that puts unrelated texts %s', (_, shared) => {
  test('a paraphrase is denied with advice, and nothing is dispatched', async () => {
    const { outcome, execute, rejections } = await judge(paraphrase, { model: modelOf({ shared }) });

    expect(outcome.status).toBe('blocked');
    expect(rejections[0]).toMatchObject({
      code: 'policy',
      message: expect.stringContaining('in other words'),
    });
    expect(execute).not.toHaveBeenCalled();
  });

  test.each([
    ['criterion', honest],
    ['decision', { ...paraphrase, decisions: ['Trust the ledger'] }],
    ['fact', { ...paraphrase, recalledContext: 'The ledger lags by a day' }],
    ['instruction', { ...paraphrase, problemStatement: 'A shopper got billed double. Search the ledger.' }],
    [
      'description of the deliverable',
      {
        ...paraphrase,
        handoff: {
          to: 'solo',
          deliverable: 'The two ledger rows, each with its time, its amount and its capture id',
        },
      },
    ],
  ])('one %s of its own is enough', async (_, digest) => {
    expect((await judge(digest, { model: modelOf({ shared }) })).outcome.status).toBe('completed');
  });
});

test.each(['The task is done well', 'High quality work'])(
  'a paraphrase is denied if the model cannot tell its filler from a concrete criterion: %s',
  async (criterion) => {
    const { rejections, execute } = await judge({ ...paraphrase, acceptanceCriteria: [criterion] });

    expect(rejections[0]).toMatchObject({ code: 'policy' });
    expect(execute).not.toHaveBeenCalled();
  },
);

test('a digest costs one call, which is paid for and traced without its vectors', async () => {
  const { outcome, calls, store } = await judge(honest, { price: { input: 5 } });

  expect(calls).toHaveLength(1);
  expect(outcome.usage).toMatchObject({ totalTokens: 200, cost: 0.001 });
  const trace = await readTrace(store, outcome.runId);
  expect(trace.calls.map(({ output }) => output)).toEqual([{ verdict: 'allow' }]);
});

test('usage that the server does not report is estimated', async () => {
  const { outcome } = await judge(honest, { model: modelOf({ usage: null }) });

  expect(outcome.usage.totalTokens).toBeGreaterThan(100);
});

test('a long ticket fits in one call, and what it asks at its end is compared', async () => {
  const log = Array.from({ length: 3000 }, (_, line) => `Line ${line} ${'x'.repeat(line ? 9 : 9000)}`);

  const { rejections, calls } = await judge(paraphrase, { task: [...log, TICKET].join('\n') });

  expect(rejections[0].message).toContain('in other words');
  expect(calls).toHaveLength(3);
  expect(Math.max(...calls[0].values.map(({ length }) => length))).toBe(500);
});

test('a correction counts as part of the ticket', async () => {
  const ticket = 'Where is my parcel?';

  expect((await judge(paraphrase, { task: ticket })).outcome.status).toBe('completed');
  expect((await judge(paraphrase, { task: { ticket, corrections: [TICKET] } })).outcome.status).toBe(
    'blocked',
  );
});

const httpError = (statusCode) =>
  new APICallError({
    message: 'No.',
    url: 'http://127.0.0.1/embeddings',
    requestBodyValues: {},
    statusCode,
    responseHeaders: { 'retry-after': '0' },
  });

test('an overloaded model is asked again', async () => {
  const doEmbed = vi.fn(modelOf().doEmbed).mockRejectedValueOnce(httpError(429));

  const { outcome, rejections } = await judge(honest, { model: modelOf({ doEmbed }) });

  expect(outcome.status).toBe('completed');
  expect(rejections).toEqual([]);
});

const giving =
  (toVectors) =>
  async ({ values }) => ({ embeddings: toVectors(values), warnings: [] });

test.each([
  ['HTTP 401', () => Promise.reject(httpError(401))],
  ['one vector', giving(() => [[1, 0]])],
  ['one vector', giving((values) => values.map(() => [Number.NaN]))],
  ['the same vector', giving((values) => values.map(() => [1, 0]))],
])('a model that fails denies, and the reason says so: %s', async (reason, doEmbed) => {
  const { execute, rejections } = await judge(honest, { model: modelOf({ doEmbed }) });

  expect(execute).not.toHaveBeenCalled();
  expect(rejections[0].message).toContain(reason);
});

test.each([[undefined], [{}], [{ model: { doGenerate() {} } }], [{ model: 'a/b', price: { input: -1 } }]])(
  'the options %j are refused at once',
  (options) => {
    expect(() => embeddingJudge(options)).toThrow(expect.objectContaining({ code: 'invalid-options' }));
  },
);
