import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  createTeam,
  type DigestArgs,
  type ExecuteArgs,
  type Store,
  type SynthesizeArgs,
  specialist,
} from 'xstate-signalbox';
import { readRequest } from './read-request.js';
import { type Account, dollars, openShop, whyNoRefund } from './shop.js';
import { writeDigests } from './write-digests.js';

type Work = ExecuteArgs<Account>;

const orderOf = ({ digest, context }: Work) => context.order(Number(digest.problemStatement.match(/\d+/)));

const orders = specialist({
  description: 'Knows what the customer ordered, and where each parcel is',
  execute(work: Work) {
    const { id, item, status, days } = orderOf(work);
    return `Order ${id}, the ${item}, was ${status} ${days} days ago${status === 'shipped' ? ' and is on its way' : ''}.`;
  },
});

const billing = specialist({
  description: 'Explains charges, and makes refunds that a manager approves',
  execute(work: Work) {
    if (work.digest.handoff.id?.startsWith('refund')) return refund(work);
    const { id, item, cents, charges, refundedCents } = orderOf(work);
    const charged = `You were charged ${dollars(cents)} ${charges > 1 ? 'twice' : 'once'} for order ${id}, the ${item}.`;
    if (refundedCents) return `${charged} We have refunded ${dollars(refundedCents)}.`;
    return charges > 1
      ? `${charged} That is our mistake. Say “refund it”, and I will ask a manager.`
      : charged;
  },
});

async function refund(work: Work): Promise<string> {
  const { context: account, inputs, step, ask, idempotencyKey } = work;
  // This function runs again after the wait for the manager. The step makes it ask about the same facts.
  const order = await step('look-up', () => orderOf(work));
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

const policy = specialist({
  description: 'Quotes the rules on returns, shipping and warranty',
  execute: ({ digest, context }: Work) =>
    context.findPolicy(digest.recalledContext) ??
    'I am not sure. I know only our rules on returns, shipping and warranty.',
});

/** The briefs that the conversation calls for, or a question back if it is not clear. */
function plan({ task, context: account }: Pick<DigestArgs<Account>, 'task' | 'context'>) {
  const all = account.orders();
  const request = readRequest(task, all);
  const { topics, orderIds } = request;
  const list = all.map(({ id, item }) => `${id} (${item})`).join(', ');
  const unknown = orderIds.find((id) => !all.some((order) => order.id === id));
  if (topics.length === 0)
    return 'I am not sure what you need. I can track an order, explain a charge, ask for a refund, or quote our policies.';
  if (unknown && topics.some((topic) => topic !== 'policy'))
    return `I cannot find order ${unknown} on your account. You have ${list}.`;
  if (topics.includes('refund') && orderIds.length === 0)
    return `Which order should I refund? You have ${list}.`;
  // A picture may have come one message before the request that it supports.
  const earlier = task.history.findLast(({ role }) => role === 'user')?.attachments ?? [];
  const pictures = [...new Set([...earlier, ...Object.keys(task.attachments)])];
  return writeDigests(
    request,
    orderIds.length > 0 ? all.filter(({ id }) => orderIds.includes(id)) : all,
    pictures,
  );
}

/** `wordDelayMs` slows the answer to the pace of a model, so that there is time to watch it and to correct it. */
export function createSupportTeam({
  store,
  context,
  wordDelayMs = 0,
}: {
  store?: Store;
  context?: Account;
  wordDelayMs?: number;
}) {
  async function reply(
    args: Pick<SynthesizeArgs<Account>, 'task' | 'context' | 'results' | 'write' | 'abortSignal'>,
  ) {
    const planned = plan(args);
    const ids = typeof planned === 'string' ? [] : planned.map(({ handoff }) => handoff.id ?? handoff.to);
    // After a correction some results are no longer wanted, but the customer must always hear of a refund.
    const lines = args.results
      .filter(
        ({ id, superseded, actions }) =>
          (ids.includes(id) && !superseded) || actions.some(({ name }) => name === 'refund'),
      )
      .map(({ output }) => output ?? 'One of my look-ups did not finish. Please ask again.');
    if (typeof planned === 'string') lines.push(planned);
    if (Object.keys(args.task.attachments).length > 0)
      lines.push('I cannot read pictures, but a manager sees yours with a refund request.');
    const isPending = args.task.history.some(({ status }) => status === 'waiting');
    if (isPending && /refund/i.test(args.task.ticket) && !ids.some((id) => id.startsWith('refund')))
      lines.push('Your refund request still waits for a manager. You can withdraw it above.');
    const text = lines.join('\n\n');
    for (const word of text.split(/(?<= )/)) {
      args.write(word);
      if (wordDelayMs > 0) await sleep(wordDelayMs, undefined, { signal: args.abortSignal });
    }
    return text;
  }

  return createTeam({
    name: 'support',
    store,
    context,
    specialists: { orders, billing, policy },
    coordinator: {
      async digest(args) {
        const planned = plan(args);
        // Work that was finished before a correction stands, and the gate refuses a plan that only repeats it.
        const done = args.results.filter(({ status, superseded }) => status === 'done' && !superseded);
        const delegate =
          typeof planned === 'string'
            ? []
            : planned.filter((digest) => !done.some((result) => isDeepStrictEqual(result.digest, digest)));
        return delegate.length > 0 ? { delegate } : { answer: await reply(args) };
      },
      synthesize: reply,
    },
  });
}

/** For `signalbox run` and `signalbox serve`: the sample customer, in a shop that lives in memory. */
export default createSupportTeam({ context: openShop(':memory:').accountOf('ada') });
