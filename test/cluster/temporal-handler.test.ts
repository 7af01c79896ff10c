import { expect, onTestFinished, test } from 'vitest';
import { httpTeam } from 'xstate-signalbox/client';
import { openShop, serve } from '../adapters/server/serve-shop.js';
import { serveTeam } from './serve-team.js';
import { startCluster } from './start-cluster.js';

test('a handler serves a team whose runs are workflows', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const shop = openShop({ store: cluster.store });
  const { remote } = await serveTeam(shop.team, cluster.address);
  const { fetch } = serve(remote);
  const run = await httpTeam({ url: '', headers: { user: 'ann', role: 'manager' }, fetch }).start(
    'refund it',
    {
      thread: 't',
    },
  );
  expect((await run.outcome()).status).toBe('waiting');
  await run.answer('q1', true);
  expect([(await run.outcome()).output, shop.refunds]).toEqual(['About refund it', 1]);
});
