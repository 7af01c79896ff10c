import { SignalboxError, toReason } from '../../values/error.js';
import { toJson } from '../../values/json.js';

/** Where a team is served. */
export interface HttpTeamOptions {
  /** The handler's address with its `basePath`, such as `/api` or `https://example.com/api`. */
  url: string | URL;
  /** Sent with each request. A function is called for each, so it can renew a token. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** @default globalThis.fetch */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

interface Sending {
  /** Makes it a POST. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const RETRY_MS = { first: 100, longest: 5000 };

/** Sends requests to one handler. An error is `retryable` if the same request may succeed later. */
export class Connection {
  readonly #options: HttpTeamOptions;

  constructor(options: HttpTeamOptions) {
    if (typeof options?.url !== 'string' && !(options?.url instanceof URL))
      throw new SignalboxError('invalid-options', 'Invalid httpTeam options: url must be a string or a URL.');
    this.#options = options;
  }

  /** Resolves with a successful response that is empty or has this media type. */
  async send(path: string, mediaType: string, { body, headers, signal }: Sending = {}): Promise<Response> {
    const { url: base, headers: given, fetch = globalThis.fetch } = this.#options;
    const url = String(base).replace(/\/$/, '') + path;
    const all = new Headers(typeof given === 'function' ? await given() : given);
    const own = { accept: mediaType, ...(body !== undefined && { 'content-type': 'application/json' }) };
    for (const [name, value] of Object.entries({ ...own, ...headers })) all.set(name, value);
    const init = { headers: all, signal, ...(body !== undefined && { method: 'POST', body: toText(body) }) };
    const response = await fetch(url, init).catch(throwConnectionFailure);
    if (!response.ok) throw await readError(response, url);
    if (response.status === 204 || response.headers.get('content-type')?.startsWith(mediaType))
      return response;
    await response.body?.cancel();
    const message = `${url} did not answer with ${mediaType}. Is it the address of a team's handler?`;
    throw new SignalboxError('invalid-response', message, { retryable: false });
  }

  async json<T>(path: string, sending?: Sending): Promise<T> {
    return (await this.send(path, 'application/json', sending)).json().catch(throwConnectionFailure);
  }
}

export function throwConnectionFailure(cause: unknown): never {
  const { message } = toReason(cause, '');
  throw new SignalboxError('connection-failed', `The connection to the server failed: ${message}`, { cause });
}

export const isRetryable = (error: unknown): boolean => error instanceof SignalboxError && error.retryable;

/** Waits longer after each failure. The random part keeps clients from all coming back at once after a deploy. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  const ms = Math.min(RETRY_MS.first * 2 ** failures, RETRY_MS.longest);
  return pause(ms * (0.5 + Math.random() / 2), signal);
}

/** Resolves early if the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', finish);
  });
}

/** Refuses what JSON would silently change, such as bytes or a `Map`, as a local team does. */
function toText(body: unknown): string {
  try {
    return JSON.stringify(toJson(body, 'request', 'attachments'));
  } catch (cause) {
    const { code, message } = toReason(cause, 'invalid-json');
    throw new SignalboxError(code, message, { cause, retryable: false });
  }
}

/** The body may be a proxy's page, and not the handler's JSON. */
async function readError(response: Response, url: string): Promise<SignalboxError> {
  const { status } = response;
  const { code, message } = (await response.json().catch(() => undefined)) ?? {};
  const options = { retryable: status >= 500 || status === 429 || status === 408 };
  if (typeof code === 'string' && typeof message === 'string')
    return new SignalboxError(code, message, options);
  const fallback = options.retryable ? 'connection-failed' : 'invalid-response';
  return new SignalboxError(fallback, `${url} answered with the status ${status}.`, options);
}
