import { expect, test } from 'vitest';
import { file } from 'xstate-signalbox';
import { openShop } from '../../../examples/support/shop.js';
import { createSupportTeam } from '../../../examples/support/team.js';

function openChat(options = {}) {
  const account = openShop(':memory:').accountOf('ada');
  const team = createSupportTeam({ context: account, ...options });
  const inThread = { scope: 'ada', thread: 'chat' };
  return {
    start: (task) => team.start(task, inThread),
    say: (task) => team.run(task, inThread),
    answer: ({ runId, questions }, answer) =>
      team.resume(runId, { scope: 'ada', answers: { [questions[0].id]: answer } }),
    refunded: () =>
      account.orders().flatMap(({ id, refundedCents }) => (refundedCents ? [[id, refundedCents]] : [])),
  };
}

test.each([
  [['Where is order 1043?'], /^Order 1043, the wool blanket, was shipped 2 days ago and is on its way\.$/],
  [['My blanket has not arrived'], /^Order 1043/],
  [['Where is my kettle?', 'And the blanket?'], /^Order 1043[^\n]*$/],
  [['Where is my kettle?', 'How much did I pay for it?'], /^You were charged \$49.00 twice/],
  [['Where are my orders?', 'What did the second one cost?'], /^You were charged \$49.00 twice[^\n]*$/],
  [['Where is the kettle?', 'I meant the lamp, not the copper kettle'], /^Order 1041[^\n]*$/],
  [['Where is the kettle?', 'Not 1042, 1043'], /^Order 1043[^\n]*$/],
  [['What is your return policy?'], /within 30 days/],
  [['Do you ship abroad?', 'And the warranty?'], /two years/],
  [['What is your policy on pets?'], /^I am not sure/],
  [['Where is my kettle?', 'Will it rain?'], /^I am not sure/],
  [['Where is order 2001?'], /^I cannot find order 2001/],
  [['I want a refund'], /^Which order/],
  [['I want a refund', 'The first one'], /arrived 45 days ago/],
  [['Refund the lamp', 'And the blanket too'], /still on its way/],
  [['Refund the lamp', 'I like the teapot'], /^Order 1044/],
  [['Refund the kettle', 'Cancel that refund'], /still waits for a manager/],
  [['Refund the blanket'], /still on its way/],
  [['Do not refund the kettle'], /^Order 1042/],
  [['Where is my refund for the kettle?'], /^You were charged/],
])('%j is answered with %s', async (messages, expected) => {
  const { say } = openChat();
  let outcome;
  for (const message of messages) outcome = await say(message);
  expect(outcome).toMatchObject({ status: 'completed', output: expect.stringMatching(expected) });
});

test('two approved requests for one order refund it once, and a third is not put to a manager', async () => {
  const { say, answer, refunded } = openChat();
  const [first, second] = [await say('Refund the kettle'), await say('Refund it, please')];
  expect(refunded()).toEqual([]);
  expect((await answer(second, true)).output).toMatch(/^I have refunded \$49.00/);
  expect((await answer(first, true)).output).toMatch(/already refunded/);
  expect((await say('Refund 1042')).output).toMatch(/already refunded/);
  expect(refunded()).toEqual([[1042, 4900]]);
});

test('a refund that is repeated after a crash gives the same receipt', () => {
  const account = openShop(':memory:').accountOf('ada');
  expect([account.refund(1044, 'key'), account.refund(1044, 'key')]).toEqual(
    Array(2).fill(expect.stringMatching(/^I have refunded/)),
  );
});

test('the manager sees a picture from the message before, and can decline', async () => {
  const { say, answer, refunded } = openChat();
  const photo = file(new Uint8Array([1, 2, 3]), { mediaType: 'image/png' });
  expect((await say({ ticket: 'My teapot is cracked', attachments: { photo } })).output).toContain(
    'cannot read pictures',
  );
  const waiting = await say('Refund it');
  expect(waiting.questions[0].data).toEqual({ input: { orderId: 1044 }, pictures: [photo] });
  expect((await answer(waiting, false)).output).toContain('declined');
  expect(refunded()).toEqual([]);
});

test.each([
  ['Where are my orders?', 'Only the lamp', /^Order 1041[^\n]*$/],
  ['Where is the kettle?', 'Sorry, I meant the blanket', /^Order 1043[^\n]*$/],
  ['Where is the kettle?', 'And the blanket too', /^Order 1042.*\n\nOrder 1043/],
  ['What is the return policy?', 'I meant the warranty', /^Every item[^\n]*$/],
  ['Refund the kettle', "Don't refund it, where is it?", /^Order 1042[^\n]*$/],
])('"%s", corrected with "%s", is answered with %s', async (ticket, correction, expected) => {
  const run = await openChat({ wordDelayMs: 30 }).start(ticket);
  for await (const { type } of run.events()) if (type === 'output.delta') break;
  await run.steer(correction);
  expect(await run.outcome()).toMatchObject({ status: 'completed', output: expect.stringMatching(expected) });
});
