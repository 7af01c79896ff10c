CREATE TABLE IF NOT EXISTS orders (
  id INTEGER PRIMARY KEY, customer TEXT NOT NULL, item TEXT NOT NULL, cents INTEGER NOT NULL,
  status TEXT NOT NULL, since TEXT NOT NULL, charges INTEGER NOT NULL
);
-- The order is the key, so the database itself refuses a second refund.
CREATE TABLE IF NOT EXISTS refunds (order_id INTEGER PRIMARY KEY, cents INTEGER NOT NULL, idempotency_key TEXT NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS policies USING fts5(keywords, text UNINDEXED, tokenize = porter);

INSERT OR IGNORE INTO orders VALUES
  (1041, 'ada', 'desk lamp', 3400, 'delivered', date('now', '-45 days'), 1),
  (1042, 'ada', 'copper kettle', 4900, 'delivered', date('now', '-6 days'), 2),
  (1043, 'ada', 'wool blanket', 8900, 'shipped', date('now', '-2 days'), 1),
  (1044, 'ada', 'stoneware teapot', 2750, 'delivered', date('now', '-3 days'), 1),
  (2001, 'grace', 'wall clock', 5600, 'delivered', date('now', '-4 days'), 1);

INSERT OR REPLACE INTO policies (rowid, keywords, text) VALUES
  (1, 'return refund exchange money', 'You can return an item within 30 days of its delivery. A manager approves each refund, and the money reaches your card within 5 working days. A double charge is refunded at any time.'),
  (2, 'shipping delivery postage abroad international', 'We ship within the country only. Delivery takes 3 to 5 working days, and is free for orders over $40.'),
  (3, 'warranty guarantee repair broken faulty', 'Every item has a warranty of two years. If it breaks in normal use, we repair or replace it.');
