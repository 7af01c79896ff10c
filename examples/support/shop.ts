import { readFileSync } from 'node:fs';
import Database from 'libsql';

export interface Order {
  id: number;
  item: string;
  cents: number;
  status: 'shipped' | 'delivered';
  /** Days since it got this status. */
  days: number;
  /** How many times the card was charged. */
  charges: number;
  refundedCents: number | null;
}

/** One customer's view of the shop. It is the run's `context`, so no specialist can reach another's orders. */
export type Account = ReturnType<Shop['accountOf']>;
export type Shop = ReturnType<typeof openShop>;

const RETURN_DAYS = 30;

export const dollars = (cents: number) => `$${(cents / 100).toFixed(2)}`;

/** Opens the shop's database, and fills it with the sample orders if it is new. */
export function openShop(path: string) {
  const db = new Database(path);
  db.exec('PRAGMA busy_timeout = 10000');
  db.exec(readFileSync(new URL('shop.sql', import.meta.url), 'utf8'));

  const listOrders = db.prepare(`
    SELECT id, item, orders.cents, status, charges, refunds.cents AS refundedCents,
      CAST(julianday('now') - julianday(since) AS INTEGER) AS days
    FROM orders LEFT JOIN refunds ON order_id = id WHERE customer = ? ORDER BY id`);
  const addRefund = db.prepare('INSERT OR IGNORE INTO refunds VALUES (?, ?, ?)');
  const findRefund = db.prepare('SELECT 1 FROM refunds WHERE order_id = ? AND idempotency_key = ?');
  const searchPolicies = db.prepare('SELECT text FROM policies WHERE policies MATCH ? ORDER BY rank LIMIT 1');

  function accountOf(customer: string) {
    const orders = () => listOrders.all(customer) as Order[];
    function order(id: number): Order {
      const found = orders().find((candidate) => candidate.id === id);
      if (!found) throw new Error(`There is no order ${id} on this account.`);
      return found;
    }
    return {
      orders,
      order,
      /** A repeat with the same key, as after a crash, gives the same reply and pays nothing more. */
      refund(id: number, idempotencyKey: string): string {
        const { cents, item } = order(id);
        if (!whyNoRefund(order(id))) addRefund.run(id, cents, idempotencyKey);
        const isPaid = findRefund.all(id, idempotencyKey).length > 0;
        const receipt = `I have refunded ${dollars(cents)} for order ${id}, the ${item}, to your card.`;
        return (!isPaid && whyNoRefund(order(id))) || receipt;
      },
      findPolicy(question: string): string | undefined {
        // Each word is quoted, so that none is read as a search operator.
        const words = (question.match(/\p{L}+/gu) ?? []).slice(0, 100).map((word) => `"${word}"`);
        const found = words.length > 0 ? (searchPolicies.all(words.join(' OR ')) as { text: string }[]) : [];
        return found[0]?.text;
      },
    };
  }
  return { accountOf };
}

/** The shop's rules for a refund. They hold whatever a model or a manager says. */
export function whyNoRefund({ id, status, days, charges, refundedCents }: Order): string | undefined {
  if (refundedCents)
    return `Order ${id} was already refunded (${dollars(refundedCents)}), so I cannot refund it again.`;
  if (charges > 1) return undefined;
  if (status !== 'delivered') return `Order ${id} is still on its way. I can refund it once it has arrived.`;
  if (days > RETURN_DAYS)
    return `Order ${id} arrived ${days} days ago, and I can refund only within ${RETURN_DAYS} days.`;
  return undefined;
}
