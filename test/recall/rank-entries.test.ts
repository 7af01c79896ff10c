import { describe, expect, test } from 'vitest';
import { rankEntries } from '../../src/recall/rank-entries.js';
import { recallTerms } from '../../src/recall/recall-terms.js';

const entry = (ticket, { problemStatement = '', createdAt = 0 } = {}) => ({
  kind: 'from-plan',
  runId: ticket,
  ticket,
  digest: {
    problemStatement,
    acceptanceCriteria: [],
    recalledContext: '',
    decisions: [],
    handoff: { to: 'worker', deliverable: '' },
  },
  approach: '',
  learnings: { status: 'done', passes: 1, unmet: [], superseded: false },
  createdAt,
});

const rank = (text, tickets, limit = 10) =>
  rankEntries(
    text,
    tickets.map((ticket) => entry(ticket)),
    limit,
  ).map(({ ticket }) => ticket);

describe('rankEntries', () => {
  test('the most alike come first, up to the limit', () => {
    const tickets = ['Checkout button is grey', 'Checkout latency doubled', 'Translate the emails'];
    expect(rank('Why has checkout latency doubled?', tickets)).toEqual([tickets[1], tickets[0]]);
    expect(rank('Why has checkout latency doubled?', tickets, 1)).toEqual([tickets[1]]);
    expect(rank('checkout', tickets, -1)).toEqual([]);
  });

  test('a rare term counts for more than a common one', () => {
    const tickets = ['Billing export', 'Billing emails', 'Billing page', 'Zookeeper restart'];
    expect(rank('Billing zookeeper', tickets)[0]).toBe('Zookeeper restart');
  });

  test('a term is as common as the entries that hold it, though they share one ticket', () => {
    const tickets = ['Billing export', 'Billing export', 'Billing export', 'Zookeeper restart'];
    expect(rank('Billing zookeeper', tickets)[0]).toBe('Zookeeper restart');
  });

  test('the entries of one ticket are told apart by their digests, on every recall', () => {
    const entries = ['The form is grey', 'The cookie expires'].map((problemStatement) =>
      entry('Fix login', { problemStatement }),
    );
    expect(rankEntries('login cookie', entries, 1)).toEqual([entries[1]]);
    expect(rankEntries('login form', entries, 1)).toEqual([entries[0]]);
  });

  test('a long ticket does not win by its length', () => {
    const long = `Checkout latency ${Array.from({ length: 80 }, (_, n) => `host${n}`).join(' ')}`;
    expect(rank('Checkout latency', [long, 'Checkout latency'])[0]).toBe('Checkout latency');
  });

  test('sharing stop words or a generic word is no likeness', () => {
    expect(rank('Please check the invoices for March', ['Please check the garden for moles'])).toEqual([]);
    expect(rank('', ['Anything'])).toEqual([]);
  });

  test('a ticket of generic words still finds its like', () => {
    expect(rank('Review the report', ['Review this report', 'Water the garden'])).toEqual([
      'Review this report',
    ]);
  });

  test('an entry is found by its digest, behind one found by its ticket', () => {
    const byDigest = entry('Fix login', { problemStatement: 'The cookie expires', createdAt: 2 });
    const byTicket = entry('Cookie banner', { createdAt: 1 });
    expect(rankEntries('cookies', [byDigest, byTicket], 5)).toEqual([byTicket, byDigest]);
  });

  test('the newest comes first among equals', () => {
    const entries = [2, 3, 1].map((createdAt) => entry('Fix login', { createdAt }));
    expect(rankEntries('login', entries, 5).map(({ createdAt }) => createdAt)).toEqual([3, 2, 1]);
  });

  test('a script without spaces is matched by its words, not by its grammar', () => {
    const tickets = ['ログイン画面を直してください', '請求書を送ってください'];
    expect(rank('ログインを調べてください', tickets)).toEqual([tickets[0]]);
  });
});

describe('recallTerms', () => {
  test('case, width, accents and inflection make no difference', () => {
    expect(recallTerms('The ＣＡＦÉＳ verified migrations')).toEqual(recallTerms('cafe verify migration'));
  });

  test('terms are distinct, and never query syntax', () => {
    expect(recallTerms(`"login" OR login* -- sql:db'; \0`)).toEqual(['login', 'sql', 'db']);
  });

  test('a huge text gives a bounded number of bounded terms', () => {
    const text = Array.from({ length: 100_000 }, (_, n) => `host${n}`).join(' ');
    expect(recallTerms(text)).toHaveLength(128);
    expect(recallTerms(text, 2)).toEqual(['host0', 'host1']);
    expect(recallTerms('ab'.repeat(500_000))).toEqual(['ab'.repeat(32)]);
  });
});
