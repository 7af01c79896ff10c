import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkDigest, createTeam } from 'xstate-signalbox';
import { modelCoordinator, modelSpecialist } from 'xstate-signalbox/ai';
import { z } from 'zod';
import { createModelTeam } from '../../examples/support/model-team.js';
import { openShop } from '../../examples/support/shop.js';
import { recordModel } from './record-model.js';
import { startOllama } from './start-ollama.js';

// A small model's words differ from one CPU to the next, and its plans are often refused. So a test that lets it
// plan checks what must hold of any plan, and a test of a specialist starts from a plan that is written here.

let server;
beforeAll(async () => {
  server = await startOllama();
});
afterAll(() => server?.stop());

const explainer = (model) =>
  createTeam({
    name: 'explainer',
    coordinator: modelCoordinator({ model }),
    specialists: {
      researcher: modelSpecialist({ model, description: 'Gathers the facts' }),
      writer: modelSpecialist({ model, description: 'Writes for newcomers' }),
    },
  });

test("in the README's team, each plan fits its schema, and only a digest that passes the gate starts work", async () => {
  const { model, calls } = recordModel(server);
  const ticket = 'Explain railway interlocking.';
  const events = [];
  const outcome = await explainer(model).run(
    { ticket, constraints: ['Answer in two sentences'] },
    { route: 'fast', maxRoute: 'fast', onEvent: (event) => events.push(event) },
  );

  const plans = calls.filter(({ schema }) => schema);
  expect(plans.length).toBeGreaterThan(0);
  for (const { schema, text } of plans.filter(({ isCutOff }) => !isCutOff))
    expect(z.fromJSONSchema(schema).safeParse(JSON.parse(text)).error).toBeUndefined();

  const ofType = (type) => events.filter((event) => event.type === type);
  ofType('digest.rejected')
    .slice(0, plans.length - 1)
    .forEach(({ rejections }, index) => {
      const told = plans[index].isCutOff ? 'write a shorter plan' : rejections[0].message;
      expect(plans[index + 1].prompt).toContain(told);
    });
  const accepted = ofType('digest.accepted');
  for (const { digest } of accepted) expect(checkDigest(digest, { ticket }).accepted).toBe(true);
  for (const { id } of ofType('delegation.started')) expect(accepted.map((event) => event.id)).toContain(id);
  expect(calls.map(({ status }) => status)).toEqual(calls.map(() => 200));
  expect(outcome.usage.totalTokens).toBe(calls.reduce((sum, { tokens }) => sum + tokens, 0));
}, 900_000);

test('in the support example, the model asks for a refund, and the shop pays only after the approval', async () => {
  const digest = {
    problemStatement: 'Order 1042 was charged twice. Refund one charge of order 1042 with the refund tool.',
    acceptanceCriteria: ['The reply gives the amount that was refunded'],
    recalledContext: '',
    decisions: [],
    handoff: { to: 'billing', deliverable: 'One sentence that confirms the refund' },
  };
  const { model, calls } = recordModel(server, { route: 'fast', delegate: [digest] });
  const team = createModelTeam(model);
  const account = openShop(':memory:').accountOf('ada');

  const waiting = await team.run('I paid twice for my kettle.', { context: account, maxRoute: 'fast' });

  expect(waiting.questions).toMatchObject([{ data: { tool: 'refund', input: { orderId: 1042 } } }]);
  expect(account.order(1042).refundedCents).toBeNull();

  const answers = { [waiting.questions[0].id]: true };
  await team.resume(waiting.runId, { context: account, answers });

  expect(account.orders().map(({ refundedCents }) => refundedCents)).toEqual([null, 4900, null, null]);
  expect(calls.some(({ prompt }) => prompt.includes('I have refunded $49.00'))).toBe(true);
});
