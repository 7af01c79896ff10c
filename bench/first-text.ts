/**
 * The wait for the first text through `/chat`, beside the same model calls made with the AI SDK alone:
 * `npx tsx bench/first-text.ts`. It exits with 1 if a ratio is over 1.1. It measures wall time, so it needs an idle
 * machine.
 */
import assert from 'node:assert/strict';
import { loadavg } from 'node:os';
import { Output, streamText } from 'ai';
import { createTeam, type Digest, memoryStore, type Store } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { createHandler } from 'xstate-signalbox/server';
import { mockModel } from './mock-model.js';
import { median } from './peers/median.js';
import { createScratchStore } from './scratch-store.js';

type Model = ReturnType<typeof mockModel>;
/** One turn of a chat, as the pieces of its answer. */
type Turn = () => AsyncIterable<string>;

const LIMIT = 1.1;
/** A fast model. A slower one would make any overhead look smaller. */
const DELAYS = { firstMs: 200, gapMs: 10 };
const WARM_UP_TURNS = 3;
const TURNS = 11;

const TICKET = 'Can release 4.2 ship today?';
const ANSWER = 'No, because two billing exports still read the column that migration 0042 drops. '
  .repeat(10)
  .trim();
const names = ['migrations', 'billing', 'exports'];

const digestOf = (to: string): Digest => ({
  problemStatement: `Migration 0042 drops the orders.legacy_total column, and the ${to} service may still read it.`,
  acceptanceCriteria: ['Names each query that reads legacy_total, with its file'],
  recalledContext: '',
  decisions: ['Staging data is out of scope'],
  handoff: { to, deliverable: 'A list of readers of the column' },
});
const plans = {
  'a direct answer': { delegate: [], answer: ANSWER },
  '3 specialists': { delegate: names.map(digestOf), answer: '' },
};

function throughChat(model: Model, store: Store): Turn {
  const member = modelSpecialist({ model, description: 'Reads migrations' });
  const team = createTeam({
    name: 'release',
    coordinator: modelCoordinator({ model }),
    specialists: Object.fromEntries(names.map((name) => [name, member])),
    store,
  });
  const handle = createHandler(team, { authorize: () => ({ scope: 'acme' }) });
  return async function* () {
    const messages = [{ id: 'question', role: 'user', parts: [{ type: 'text', text: TICKET }] }];
    const response = await handle(
      new Request('http://127.0.0.1/chat', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ id: crypto.randomUUID(), messages }),
      }),
    );
    assert.ok(response.ok && response.body, `The chat answered ${response.status}.`);
    // With no socket between, each piece of the body is a whole number of events.
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      for (const [, data] of text.matchAll(/^data: (\{.*)$/gm)) {
        const chunk = JSON.parse(data as string);
        if (chunk.type === 'text-delta') yield chunk.delta;
      }
    }
  };
}

const bare = (model: Model): Turn =>
  async function* () {
    const planning = streamText({ model, prompt: TICKET, output: Output.json() });
    let shown = 0;
    for await (const partial of planning.partialOutputStream) {
      const { answer = '' } = partial as { answer?: string };
      if (answer.length > shown) yield answer.slice(shown);
      shown = answer.length;
    }
    if (shown > 0) return;
    const digests: Digest[] = JSON.parse(await planning.text).delegate;
    const findings = await Promise.all(
      digests.map((digest) => streamText({ model, prompt: JSON.stringify(digest) }).text),
    );
    yield* streamText({ model, prompt: [TICKET, ...findings].join('\n') }).textStream;
  };

async function timeTurn(turn: Turn, model: Model) {
  const start = performance.now();
  let ms: number | undefined;
  let answer = '';
  for await (const piece of turn()) {
    ms ??= performance.now() - start;
    answer += piece;
  }
  assert.equal(answer, ANSWER);
  return { ms: ms as number, calls: model.doStreamCalls.splice(0).length };
}

async function measure(plan: object, store: Store) {
  const model = mockModel((_, wantsJson) => (wantsJson ? JSON.stringify(plan) : ANSWER), DELAYS);
  const chat = throughChat(model, store);
  const pairs = [];
  for (let turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
    const pair = { bare: await timeTurn(bare(model), model), chat: await timeTurn(chat, model) };
    assert.equal(pair.chat.calls, pair.bare.calls);
    if (turn >= WARM_UP_TURNS) pairs.push(pair);
  }
  const bareMs = median(pairs.map((pair) => pair.bare.ms));
  const chatMs = median(pairs.map((pair) => pair.chat.ms));
  if (chatMs / bareMs > LIMIT) process.exitCode = 1;
  return {
    'bare, ms': Math.round(bareMs),
    '/chat, ms': Math.round(chatMs),
    ratio: Number((chatMs / bareMs).toFixed(3)),
    limit: LIMIT,
  };
}

const sqlite = await createScratchStore(undefined);
const stores = { memory: memoryStore(), SQLite: sqlite.store };
const rows: Record<string, object> = {};
try {
  for (const [shape, plan] of Object.entries(plans))
    for (const [name, store] of Object.entries(stores))
      rows[`${shape}, ${name}`] = await measure(plan, store);
} finally {
  await sqlite.remove();
}
console.table(rows);
console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`);
