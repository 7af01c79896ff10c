import type { Task } from 'xstate-signalbox';
import type { Order } from './shop.js';

export type Topic = 'delivery' | 'charges' | 'refund' | 'policy';

/** What the customer wants now. With no topic, the message was not understood. */
export interface Request {
  topics: Topic[];
  orderIds: number[];
  /** The message that named the topics. */
  words: string;
}

const POLICY =
  /\b(polic(y|ies)|warranty|guarantee|abroad|international|postage|returns|how (long|many days|do))\b|\b(shipping|delivery) (cost|free)/;
const DELIVERY = /\b(where|when|status|track\w*|arriv\w+|deliver\w*|ship\w*|orders)\b/;
const CHARGES = /\b(charg\w+|bill\w*|pa(id|y|yments?)|cost|twice|how much|refunded|my refund)\b/;
const REFUND = /\b(refund|money back|return)\b/;
const NO_REFUND = /\b(don['’]?t|not|no|cancel|forget|never mind)( \w+){0,3} (refund|return)\b/g;
const CONTINUES = /^and\b|\b(also|too|as well|meant|instead)\b/;
const ORDINALS = ['first', 'second', 'third', 'fourth'];

/**
 * Reads a conversation by its keywords, which is the part that a model does better. What a message leaves out comes
 * from the messages before it: "and the blanket?" keeps the topic, and "refund it" keeps the order.
 */
export function readRequest({ history, ticket, corrections }: Task, orders: Order[]): Request {
  let request: Request = { topics: [], orderIds: [], words: '' };
  let listed = orders.map(({ id }) => id);
  let isUnderstood = false;
  const messages = [...history, ...[ticket, ...corrections].map((text) => ({ role: 'user', text }))];
  for (const [index, { role, text }] of messages.entries()) {
    const words = text.toLowerCase();
    if (role === 'assistant') {
      const named = findOrders(words, orders, []);
      if (named.length > 1) listed = named;
      continue;
    }
    const wanted = words.replace(NO_REFUND, '');
    const [topics, orderIds] = [findTopics(wanted), findOrders(wanted, orders, listed)];
    isUnderstood = topics.length > 0 || orderIds.length > 0;

    const isAddition = index > history.length && /^and\b|\b(also|too|as well)\b/.test(words);
    const update = <Item>(old: Item[], said: Item[]) =>
      isAddition || said.length === 0 ? [...new Set([...old, ...said])] : said;
    // Merely naming another item after a refund must not ask for a second refund.
    const keepsRefund =
      wanted === words && (index > history.length || request.orderIds.length === 0 || CONTINUES.test(words));
    const keptTopics = request.topics.filter(
      (topic) => (topic !== 'refund' || keepsRefund) && (topic !== 'policy' || isAddition),
    );
    request = {
      topics: update(keptTopics, topics),
      orderIds: /\b(orders|everything)\b/.test(words) ? orderIds : update(request.orderIds, orderIds),
      words: topics.includes('policy') ? words : request.words,
    };
  }
  if (!isUnderstood) return { ...request, topics: [] };
  return request.topics.length > 0 ? request : { ...request, topics: ['delivery'] };
}

function findTopics(words: string): Topic[] {
  if (POLICY.test(words)) return ['policy'];
  if (/\bmy refund\b/.test(words)) return ['charges'];
  if (REFUND.test(words)) return ['refund'];
  return [
    ...(DELIVERY.test(words) ? ['delivery' as const] : []),
    ...(CHARGES.test(words) ? ['charges' as const] : []),
  ];
}

/** Finds orders by number, by item, or by place in the last list. "Not the kettle" names none. */
function findOrders(words: string, orders: Order[], listed: number[]): number[] {
  const mentions = words.matchAll(
    /(\b(?:not|instead of) (?:(?:the|my|order) )*(?:\w+ (?=\w+\W*$))?#?)?(?<![$\w])(\w+)( one| order)?/g,
  );
  const ids = [...mentions].flatMap(([, negation, word = '', noun]) => {
    if (negation) return [];
    if (/^\d{4}$/.test(word)) return Number(word);
    if (noun && word === 'last') return listed.slice(-1);
    if (noun && ORDINALS.includes(word)) return listed[ORDINALS.indexOf(word)] ?? [];
    return orders.filter(({ item }) => item.endsWith(` ${word}`)).map(({ id }) => id);
  });
  return [...new Set(ids)];
}
