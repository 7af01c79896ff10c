import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { tool } from 'ai';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTeam, specialist } from 'xstate-signalbox';
import { modelCoordinator, modelJudge } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { digestFor, soloTeam, TICKET, teamOf } from '../adapters/ai/teams.js';
import { startLlama } from './start-llama.js';

// The weights are random: these tests show that schemas and protocol are accepted, and nothing about quality.

let llama;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

/** A seeded model, and each request's body with the server's reply. */
function connect(seed) {
  const exchanges = [];
  const model = createOpenAICompatible({
    name: 'llama',
    baseURL: llama.baseURL,
    supportsStructuredOutputs: true,
    includeUsage: true,
    transformRequestBody: (body) => ({ ...body, seed }),
    async fetch(url, init) {
      const response = await fetch(url, init);
      exchanges.push({
        body: JSON.parse(init.body),
        status: response.status,
        reply: await response.clone().text(),
      });
      return response;
    },
  })('tiny');
  return { model, exchanges };
}

const chunksOf = (reply) => Array.from(reply.matchAll(/^data: ({.*)$/gm), ([, json]) => JSON.parse(json));

function expectSchemaValid({ body, status, reply }) {
  expect(status, reply).toBe(200);
  const value = JSON.parse(
    chunksOf(reply)
      .map(({ choices }) => choices[0]?.delta.content ?? '')
      .join(''),
  );
  expect(z.fromJSONSchema(body.response_format.json_schema.schema).safeParse(value).error).toBeUndefined();
  return value;
}

const reader = specialist({ description: 'Reads code', execute: () => 'Two readers.' });

test('twenty plans of twenty fit the schema as it is sent, and name only the roster', async () => {
  const plans = [];
  for (let seed = 1; seed <= 20; seed++) {
    const { model, exchanges } = connect(seed);
    const team = createTeam({
      name: 'release',
      coordinator: modelCoordinator({ model }),
      specialists: { reader, writer: reader },
    });
    // The budget ends each run at its first call.
    const { usage } = await team.run(TICKET, { budget: { totalTokens: 1 } });

    plans.push(expectSchemaValid(exchanges[0]));
    expect(usage.totalTokens).toBe(chunksOf(exchanges[0].reply).at(-1).usage.total_tokens);
  }
  const targets = plans.flatMap(({ delegate }) => delegate.map(({ handoff }) => handoff.to));
  expect(new Set(targets)).toEqual(new Set(['reader', 'writer']));
});

test('a specialist with tools streams its text, and is charged what the server counted', async () => {
  const { model, exchanges } = connect(1);
  const search = tool({
    inputSchema: z.object({ query: z.string(), limit: z.int().optional() }),
    execute: () => 'none',
  });
  let streamed = '';
  const outcome = await soloTeam({ model, tools: { search } }).run(TICKET, {
    onEvent(event) {
      if (event.type === 'progress') streamed += event.text;
    },
  });

  expect(outcome).toMatchObject({ status: 'completed', output: { solo: streamed } });
  expect(exchanges[0].body.tools).toHaveLength(2);
  expect(exchanges[0].reply).toContain(`"total_tokens":${outcome.usage.totalTokens}`);
});

test('prose is repaired into the output schema, unions and optional fields included', async () => {
  const { model, exchanges } = connect(1);
  const outputSchema = z.object({
    note: z.string().optional(),
    verdict: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('ship') }),
      z.object({ kind: z.literal('hold'), why: z.string() }),
    ]),
  });
  const outcome = await soloTeam({ model, outputSchema }).run(TICKET);

  expect(outcome.status).toBe('completed');
  expect(outcome.output.solo.verdict).toEqual(expectSchemaValid(exchanges[1]).verdict);
});

test('the schemas of verify, arbitrate and the judge are accepted', async () => {
  const { model, exchanges } = connect(1);
  const objector = specialist({
    description: 'Objects',
    execute: ({ send }) => send({ type: 'signal.conflict', summary: 'In use', evidence: ['export.sql'] }),
  });
  const coordinator = {
    ...modelCoordinator({ model, verify: true }),
    digest: () => ({ delegate: [digestFor('objector')] }),
  };
  await teamOf({ objector }, { coordinator }).run(TICKET, { route: 'fast', maxRoute: 'fast' });
  await teamOf({ reader }, { policy: modelJudge({ model }) }).run(TICKET);

  const values = exchanges.filter(({ body }) => body.response_format).map(expectSchemaValid);
  expect(new Set(values.flatMap(Object.keys))).toEqual(new Set(['unmet', 'decision', 'reason', 'verdict']));
});
