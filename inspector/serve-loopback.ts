import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import * as z from 'zod/mini';
import { SignalboxError, toReason } from '../src/values/error.js';

export interface Reply {
  status?: number;
  type: string;
  body: string;
  /** Content-Security-Policy directives, for a page. Whatever they do not allow is forbidden. */
  allow?: string;
}

export interface LoopbackOptions {
  port: number | undefined;
  /** `reply` and `upgrade` are called only for a request that has passed every check. */
  reply(url: URL): Reply | Promise<Reply>;
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

export interface Loopback {
  /** The address, including the token. */
  url: string;
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
/** Any port is accepted, so that port forwarding works. A DNS rebinding attack cannot fake the host name. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d{1,5})?$/;

export const portSchema = z.optional(z.int().check(z.minimum(0), z.maximum(65_535)));

export const plainText = (status: number, body: string): Reply => ({ status, type: 'text/plain', body });

/** A read-only server for one person's browser. Other sites and other users of the machine are kept out. */
export async function serveLoopback({ port = 0, reply, upgrade }: LoopbackOptions): Promise<Loopback> {
  const token = newToken();
  const server = createServer(async (request, response) => {
    try {
      send(response, refuse(request, token) ?? (await reply(addressOf(request))));
    } catch (error) {
      const { code, message } = toReason(error, 'failed');
      send(response, plainText(code === 'run-not-found' ? 404 : 500, message));
    }
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (upgrade && !refuse(request, token)) upgrade(request, socket, head);
    else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
  });

  return {
    url: `${await listenOnLoopback(server, port)}/?token=${token}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Resolves with the server's origin. */
export async function listenOnLoopback(server: Server, port: number): Promise<string> {
  await once(server.listen(port, HOST), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === 'EADDRINUSE' ? 'it is in use' : cause.message;
    const message = `Cannot listen on port ${port}: ${why}. Choose another, or leave it out to get a free one.`;
    throw new SignalboxError('port-unavailable', message, { cause });
  });
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}

export const newToken = (): string => randomBytes(24).toString('hex');

export function isToken(given: string, token: string): boolean {
  const [theirs, ours] = [Buffer.from(given), Buffer.from(token)];
  return theirs.length === ours.length && timingSafeEqual(theirs, ours);
}

/** Says why a request is refused, if it names another host or comes from another site's page. */
export function explainForeign({ headers: { host = '', origin } }: IncomingMessage): string | undefined {
  if (!LOOPBACK_HOST.test(host)) return `This server answers only as ${HOST} or localhost.`;
  if (origin !== undefined && origin !== `http://${host}`) return 'This server does not answer other sites.';
  return undefined;
}

function refuse(request: IncomingMessage, token: string): Reply | undefined {
  const foreign = explainForeign(request);
  if (foreign) return plainText(403, foreign);
  if (!isToken(addressOf(request).searchParams.get('token') ?? '', token))
    return plainText(403, 'Open the whole address that was printed, with its token.');
  if (request.method !== 'GET' && request.method !== 'HEAD') return plainText(405, 'This server only reads.');
  return undefined;
}

/** The target is appended to the origin, not resolved against it, since `//` alone would not parse. */
function addressOf({ url = '' }: IncomingMessage): URL {
  return new URL(`http://${HOST}${url.startsWith('/') ? url : '/'}`);
}

function send(response: ServerResponse, { status = 200, type, body, allow = '' }: Reply): void {
  response.writeHead(status, {
    'Content-Type': `${type}; charset=utf-8`,
    'Content-Security-Policy': `default-src 'none'; base-uri 'none'; frame-ancestors 'none'; ${allow}`,
    'Cache-Control': 'no-store',
    'Referrer-Policy': 'no-referrer',
    'X-Content-Type-Options': 'nosniff',
  });
  response.end(body);
}
