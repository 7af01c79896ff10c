// The heap of one process that holds many open streams, each on a run of its own, over real sockets:
//   npm run build && npx tsx --expose-gc bench/streams.ts [--streams 1000]
// The readers are in a second process. Half of them read `/runs/:id/events`, and half read `/chat/:id/stream`.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { parseArgs } from 'node:util';
import { serve } from '@hono/node-server';
import { createHandler } from '../dist/src/adapters/server/index.js';
import { loadBuild } from './peers/load-build.ts';

const [BEGINNING, END] = ['The order ', 'has shipped.'];
/** Connections are opened in groups that fit the server's backlog. */
const GROUP = 100;

interface Target {
  url: string;
  user: string;
}

const { values } = parseArgs({
  options: { streams: { type: 'string', default: '1000' }, readers: { type: 'boolean' } },
});
const streams = Number(values.streams);
if (!Number.isInteger(streams) || streams < 1 || !globalThis.gc) {
  console.error('Run it with --expose-gc. --streams is a whole number from 1.');
  process.exit(2);
}

/** Resolves once the beginning of the answer has come, with a function that reads the rest. */
async function openStream({ url, user }: Target): Promise<() => Promise<boolean>> {
  const { body, status } = await fetch(url, { headers: { user } });
  assert(body && status === 200);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  const readMore = async () => {
    const { done, value = '' } = await reader.read();
    text += value;
    return !done;
  };
  while (!text.includes(BEGINNING)) assert(await readMore());
  return async () => {
    while (await readMore());
    return text.includes(`"${END}"`);
  };
}

async function read(targets: Target[]): Promise<void> {
  const open = [];
  while (targets.length > 0) open.push(...(await Promise.all(targets.splice(0, GROUP).map(openStream))));
  process.send?.(open.length);
  const complete = await Promise.all(open.map((finish) => finish()));
  process.send?.(complete.filter(Boolean).length, () => process.exit());
}

function heapBytes(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

async function measure(): Promise<void> {
  const { createTeam } = await loadBuild();
  let goOn = () => {};
  const mayGoOn = new Promise<void>((resolve) => (goOn = resolve));
  const team = createTeam({
    name: 'shop',
    specialists: {},
    coordinator: {
      async digest({ write }) {
        write(BEGINNING);
        await mayGoOn;
        return { answer: BEGINNING + END };
      },
    },
  });
  const handle = createHandler(team, { authorize: ({ headers }) => ({ scope: headers.get('user') ?? '' }) });
  const server = serve({ fetch: handle, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const idle = heapBytes();

  const targets: Target[] = [];
  for (let index = 0; index < streams; index++) {
    const user = `user-${index}`;
    const { runId } = await team.start('Where is my order?', { scope: user, thread: 'chat' });
    targets.push({ user, url: origin + (index % 2 ? '/chat/chat/stream' : `/runs/${runId}/events`) });
  }
  const withRuns = heapBytes();

  const readers = fork(process.argv[1] as string, ['--readers']);
  readers.on('exit', (code) => process.exit(code ?? 1));
  await once(readers, 'message');
  readers.send(targets);
  assert.deepEqual((await once(readers, 'message'))[0], streams);
  const withStreams = heapBytes();
  const { rss } = process.memoryUsage();

  goOn();
  const [complete] = await once(readers, 'message');
  const megabytes = (bytes: number) => `${(bytes / 1024 ** 2).toFixed(1)} MB`;
  const each = (bytes: number) => `${(bytes / streams / 1024).toFixed(1)} kB each`;
  console.log(`Heap when idle: ${megabytes(idle)}`);
  console.log(`With ${streams} running runs: ${megabytes(withRuns)} (${each(withRuns - idle)})`);
  console.log(`With a stream on each: ${megabytes(withStreams)} (${each(withStreams - withRuns)})`);
  console.log(`Resident: ${megabytes(rss)}. Readers that got the whole answer: ${complete} of ${streams}.`);
  assert.equal(complete, streams);
}

if (values.readers) {
  process.once('message', read).once('disconnect', () => process.exit(1));
  process.send?.('ready');
} else await measure();
