import { type ExecuteArgs, specialist } from 'xstate-signalbox';
import { type Account, dollars, whyNoRefund } from './shop.js';

type Work = ExecuteArgs<Account>;

/** As a step, a look-up shows in the trace, and gives the same facts when the function runs again after a wait. */
function lookUp({ digest, context, step }: Work) {
  const id = Number(digest.problemStatement.match(/\d+/));
  return step('look-up', () => context.order(id), { input: id });
}

export const orders = specialist({
  description: 'Knows what the customer ordered, and where each parcel is',
  async execute(work: Work) {
    const { id, item, status, days } = await lookUp(work);
    return `Order ${id}, the ${item}, was ${status} ${days} days ago${status === 'shipped' ? ' and is on its way' : ''}.`;
  },
});

export const billing = specialist({
  description: 'Explains charges, and makes refunds that a manager approves',
  async execute(work: Work) {
    if (work.digest.handoff.id?.startsWith('refund')) return refund(work);
    const { id, item, cents, charges, refundedCents } = await lookUp(work);
    const charged = `You were charged ${dollars(cents)} ${charges > 1 ? 'twice' : 'once'} for order ${id}, the ${item}.`;
    if (refundedCents) return `${charged} We have refunded ${dollars(refundedCents)}.`;
    return charges > 1
      ? `${charged} That is our mistake. Say “refund it”, and I will ask a manager.`
      : charged;
  },
});

async function refund(work: Work): Promise<string> {
  const { context: account, inputs, step, ask, idempotencyKey } = work;
  const order = await lookUp(work);
  const refusal = whyNoRefund(order);
  if (refusal) return refusal;
  const answer = await ask('approval', {
    kind: 'approval',
    text: `Refund ${dollars(order.cents)} for order ${order.id}?`,
    data: { input: { orderId: order.id }, pictures: Object.values(inputs) },
  });
  if (answer !== true) return `A manager declined the refund of order ${order.id}. I am sorry.`;
  return step('refund', () => account.refund(order.id, idempotencyKey), { input: order.id });
}

export const policy = specialist({
  description: 'Quotes the rules on returns, shipping and warranty',
  execute: ({ digest, context }: Work) =>
    context.findPolicy(digest.recalledContext) ??
    'I am not sure. I know only our rules on returns, shipping and warranty.',
});
