import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { serve } from '@hono/node-server';
import { supervise } from 'xstate-signalbox';
import { sqliteStore } from 'xstate-signalbox/sqlite';
import { createApp } from './app.js';
import { loadModel, OLLAMA } from './load-model.js';
import { openShop } from './shop.js';
import { createSupportTeam } from './team.js';

const USAGE = `Usage: support [flags]

Serves a shop's support chat, and its manager's page, on 127.0.0.1.

  --port N        The port (default 3000, and 0 for a free one)
  --data FOLDER   Where the shop and the chats are kept (default .signalbox/support)
  --word-ms N     The pause after each word of an answer without a model (default 60)
  --model NAME    Put a model behind the team (a key goes in MODEL_API_KEY)
  --base-url URL  Any OpenAI-compatible address (default ${OLLAMA})`;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '3000' },
      data: { type: 'string', default: '.signalbox/support' },
      'word-ms': { type: 'string', default: '60' },
      model: { type: 'string' },
      'base-url': { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(USAGE);
  for (const flag of ['port', 'word-ms'] as const)
    if (!/^\d+$/.test(values[flag])) throw new Error(`--${flag} must be a whole number.`);
  if (values['base-url'] && !values.model) throw new Error('--base-url needs --model NAME.');
  const model = values.model && (await loadModel(values.model, values['base-url']));

  // The folder holds chats and the manager's key, so other users cannot read it and Git ignores it.
  if (mkdirSync(values.data, { recursive: true, mode: 0o700 }))
    writeFileSync(join(values.data, '.gitignore'), '*\n');
  const keyFile = join(values.data, 'manager-key');
  if (!existsSync(keyFile)) writeFileSync(keyFile, randomUUID(), { mode: 0o600 });
  const managerKey = readFileSync(keyFile, 'utf8').trim();

  const shop = openShop(join(values.data, 'shop.db'));
  const store = sqliteStore(join(values.data, 'runs.db'));
  const team = model
    ? (await import('./model-team.js')).createModelTeam(model, store)
    : createSupportTeam({ store, wordDelayMs: Number(values['word-ms']) });

  const app = await createApp(team, shop, managerKey);
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(values.port) });
  await once(server, 'listening');
  const supervisor = supervise(team, { context: ({ scope }) => shop.accountOf(scope) });
  const stop = () => {
    server.close();
    void supervisor.drain().then(() => process.exit());
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  console.log(`Customer: ${origin}/\nManager:  ${origin}/approvals#${managerKey}`);
}

await main().catch((error: NodeJS.ErrnoException) => {
  console.error(
    error.code === 'EADDRINUSE' ? 'The port is in use. Choose another with --port N.' : error.message,
  );
  process.exitCode = 2;
});
