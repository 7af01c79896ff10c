import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Duplex, Readable } from 'node:stream';
import * as z from 'zod/mini';
import { statusOfError } from '../src/adapters/server/error-response.js';
import { readJson } from '../src/adapters/server/read-request.js';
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
  /** `reply`, `write` and `upgrade` are called only for a request that has passed every check. */
  reply(url: URL): Reply | Promise<Reply>;
  /** Takes a POST with its JSON body. Without it, the server only reads. */
  write?(url: URL, body: unknown): Promise<Reply>;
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
/** Errors that only a workbench's caller can cause. */
const CONFLICTS = ['digest-refused', 'run-locked', 'team-changed', 'wrong-team'];
const MAX_BODY_BYTES = 16 * 1024 * 1024;

export const portSchema = z.optional(z.int().check(z.minimum(0), z.maximum(65_535)));

export const plainText = (status: number, body: string): Reply => ({ status, type: 'text/plain', body });

export const json = (value: unknown): Reply => ({ type: 'application/json', body: JSON.stringify(value) });

/** A server for one person's browser. Other sites and other users of the machine are kept out. */
export async function serveLoopback({ port = 0, reply, write, upgrade }: LoopbackOptions): Promise<Loopback> {
  const token = newToken();

  async function answer(request: IncomingMessage): Promise<Reply> {
    const { method, headers } = request;
    if (method === 'GET' || method === 'HEAD') return reply(addressOf(request));
    if (!write) return plainText(405, 'This server only reads.');
    if (method !== 'POST') return plainText(405, 'A write must be a POST.');
    // `refuse` has compared the origin, if there is one. A browser always sends it with a POST.
    if (!headers.origin) return plainText(403, 'A write must come from this server’s own page.');
    return write(addressOf(request), await readBody(request));
  }

  const server = createServer(async (request, response) => {
    try {
      send(response, refuse(request, token) ?? (await answer(request)));
    } catch (error) {
      const { code, message } = toReason(error, 'failed');
      send(response, plainText(statusOfError(code) ?? (CONFLICTS.includes(code) ? 409 : 500), message));
    }
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (upgrade && request.method === 'GET' && !refuse(request, token)) upgrade(request, socket, head);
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
  return undefined;
}

function readBody(request: IncomingMessage): Promise<unknown> {
  const { 'content-type': type = '', 'content-length': length = '' } = request.headers;
  const headers = new Headers({ 'content-type': type, 'content-length': length });
  return readJson({ headers, body: Readable.toWeb(request) as Request['body'] }, MAX_BODY_BYTES);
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
