import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { listRuns } from 'xstate-signalbox';
import { createHandler, type ServedTeam } from 'xstate-signalbox/server';
import { readTranscript } from './read-transcript.js';
import { servePages } from './serve-pages.js';
import type { Account, Shop } from './shop.js';

/** Every visitor is this customer. A real app reads the customer from its session cookie. */
const CUSTOMER = 'ada';

export async function createApp(team: ServedTeam<Account>, shop: Shop, managerKey: string) {
  const accessTo = (customer: string) => ({ scope: customer, context: shop.accountOf(customer) });
  // Without `mayAnswer`, the customer sees that a question is open, and gets 403 for an answer.
  const forCustomer = createHandler(team, { basePath: '/api', authorize: () => accessTo(CUSTOMER) });
  const forManager = createHandler(team, {
    basePath: '/manager/api',
    authorize({ headers }) {
      const customer = headers.get('x-customer');
      return customer ? { ...accessTo(customer), mayAnswer: () => true, inspect: true } : undefined;
    },
  });

  return (
    new Hono()
      // Another site can point its own name at 127.0.0.1, but it cannot fake the host name.
      .use(async (c, next) =>
        /^(127\.0\.0\.1|localhost)$/.test(new URL(c.req.url).hostname)
          ? next()
          : c.text('Unknown host.', 403),
      )
      .route('/', await servePages())
      .get('/transcript/:thread{[\\w-]{1,64}}', async (c) =>
        c.json(await readTranscript(team, CUSTOMER, c.req.param('thread'))),
      )
      .all('/api/*', (c) => forCustomer(c.req.raw))
      .use('/manager/*', bearerAuth({ token: managerKey }))
      .get('/manager/queue', async (c) =>
        c.json((await listRuns(team.store, { team: team.name, status: 'waiting' })).runs),
      )
      .get('/manager/orders/:customer', (c) => c.json(shop.accountOf(c.req.param('customer')).orders()))
      .all('/manager/api/*', (c) => forManager(c.req.raw))
  );
}
