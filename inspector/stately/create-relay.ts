import { once } from 'node:events';
import { type WebSocket, WebSocketServer } from 'ws';
import { serveLoopback } from '../serve-loopback.js';
import { keepBacklog } from './keep-backlog.js';
import type { Message } from './message.js';
import { serveBridge } from './serve-bridge.js';

const STATELY_PAGE = 'https://stately.ai/inspect';
const CLOSE_TIMEOUT_MS = 2000;

/** Sends messages to the connected browsers. Messages that arrive before the server listens are kept. */
export function createRelay({ port, page = STATELY_PAGE }: { port?: number; page?: string }) {
  const backlog = keepBacklog();
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 1024 });
  let closed = false;

  function greet(watcher: WebSocket): void {
    watcher.on('error', () => watcher.terminate());
    for (const message of backlog.all()) watcher.send(JSON.stringify(message));
  }

  const server = serveLoopback({
    port,
    reply: (address) => serveBridge(address, new URL(page)),
    upgrade: (request, socket, head) => sockets.handleUpgrade(request, socket, head, greet),
  });

  return {
    listening: server.then(({ url }) => url),
    send(message: Message): void {
      if (closed) return;
      backlog.add(message);
      for (const watcher of sockets.clients) watcher.send(JSON.stringify(message));
    },
    async close(): Promise<void> {
      closed = true;
      sockets.close();
      await Promise.all([...sockets.clients].map(dismiss));
      // If the server could not listen, `listening` has already reported the error.
      await (await server.catch(() => undefined))?.close();
    },
  };
}

/** The closing handshake is sent after the queued messages, so a browser that answers it has received them all. */
async function dismiss(watcher: WebSocket): Promise<void> {
  watcher.close();
  await once(watcher, 'close', { signal: AbortSignal.timeout(CLOSE_TIMEOUT_MS) }).catch(() =>
    watcher.terminate(),
  );
}
