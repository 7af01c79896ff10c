import type { Digest, Task } from 'xstate-signalbox';
import { type Request, readRequest } from './read-request.js';
import type { Account, Order } from './shop.js';

const JOBS = {
  delivery: {
    to: 'orders',
    problem: 'Look up the parcel',
    criterion: 'The shipping status is given, with its age in days',
  },
  charges: {
    to: 'billing',
    problem: 'Compare the card ledger with the price',
    criterion: 'A double charge or an earlier refund is pointed out',
  },
  refund: {
    to: 'billing',
    problem: 'Check the refund rules, and get a manager to approve the payment',
    criterion: 'No money moves without approval, and none moves twice',
  },
};

/** The briefs that the conversation calls for, or a question back if it is not clear. */
export function plan(task: Task, account: Account): Digest[] | string {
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

/** One brief for each topic and order. A brief stands alone, because a specialist never sees the conversation. */
function writeDigests({ topics, words }: Request, orders: Order[], pictures: string[]): Digest[] {
  const deliverable = 'One or two sentences for the customer';
  return topics.flatMap((topic): Digest[] => {
    if (topic === 'policy') return [briefPolicy(words)];
    const { to, problem, criterion } = JOBS[topic];
    return orders.map(({ id, item }) => ({
      problemStatement: `${problem} for order ${id}.`,
      acceptanceCriteria: [criterion],
      recalledContext: `The account lists this order as a ${item}.`,
      decisions: [],
      handoff: { to, id: `${topic}-${id}`, deliverable, inputs: topic === 'refund' ? pictures : [] },
    }));
  });
}

function briefPolicy(words: string): Digest {
  const keywords = [...new Set(words.match(/\p{L}{4,20}/gu))].slice(0, 20).sort();
  return {
    problemStatement: 'Search the published rules of the shop for the section that fits the keywords.',
    acceptanceCriteria: ['The section is quoted word for word, or its absence is admitted'],
    recalledContext: `Keywords: ${keywords.join(', ')}`,
    decisions: [],
    handoff: { to: 'policy', deliverable: 'The text of one section' },
  };
}
