import { expect, test } from 'vitest';
import { createModelTeam } from '../../../examples/support/model-team.js';
import { openShop } from '../../../examples/support/shop.js';
import { startModel } from '../../adapters/ai/servers/start-model.js';
import { digestFor, planOf } from '../../adapters/ai/teams.js';

test('a model looks up only this customer’s orders, and its refund waits for a manager', async () => {
  const { model, requests } = await startModel('compatible', [
    planOf([digestFor('billing')]),
    { calls: [['listOrders', {}]] },
    { calls: [['refund', { orderId: 1042 }]] },
    'The second charge is refunded.',
    'We have sent your money back.',
  ]);
  const team = createModelTeam(model);
  const context = openShop(':memory:').accountOf('ada');

  const { runId, questions } = await team.run('I paid twice for my kettle', { context });
  const lookedUp = JSON.stringify(requests.at(-1).body);
  expect([lookedUp.includes('copper kettle'), lookedUp.includes('wall clock')]).toEqual([true, false]);
  expect(questions).toMatchObject([{ kind: 'approval', data: { input: { orderId: 1042 } } }]);
  expect(context.order(1042).refundedCents).toBeNull();

  const outcome = await team.resume(runId, { context, answers: { [questions[0].id]: true } });
  expect(outcome).toMatchObject({ status: 'completed', output: 'We have sent your money back.' });
  expect(context.order(1042).refundedCents).toBe(4900);
});
