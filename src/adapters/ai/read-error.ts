import { toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

/** Providers share no status or code for this, so these are their words. */
const CONTEXT_OVERFLOW = [
  /context[_ ](length|window|size|limit)[_ ](has been |is )?exceeded|exceed_context_size/i,
  /maximum (context|prompt|model) length/i,
  /(exceeds?|than|past|over) (the |this )?(model'?s? )?(available |max(imum)? )?context/i,
  /(prompt|input) (is )?too long|request_too_large/i,
  /input token count.{0,40}exceeds|exceeded model token limit/i,
  /reduce the length of the (messages|prompt)/i,
];

/** Gemini also says "exceeded your current quota" of a limit that resets each minute, so that is not enough. */
const SPENT_QUOTA =
  /insufficient[_ ](quota|credits|balance)|billing_(hard_limit|not_active|error)|credit balance|spend(ing)?[_ ](limit|cap)|"quotaId":\s*"[^"]*PerDay/i;

/** An error inside a stream has no HTTP status, only a type. */
const STATUS_BY_TYPE: [RegExp, number][] = [
  [/rate_limit|resource_exhausted/i, 429],
  [/overloaded/i, 529],
  [/invalid_request|invalid_argument|authentication|permission|not_found/i, 400],
];

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The server accepted the request, and then its reply ended in an error or did not end. */
export class BrokenReply extends Error {
  readonly statusCode: number;
  readonly responseBody: string;
  readonly isRetryable: boolean;

  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
    this.responseBody = detailsOf(cause);
    const status = statusOf(cause);
    this.statusCode =
      status >= 400 ? status : (STATUS_BY_TYPE.find(([type]) => type.test(this.responseBody))?.[1] ?? 0);
    this.isRetryable = [0, 408, 409, 429].includes(this.statusCode) || this.statusCode >= 500;
  }
}

/** The same request may succeed later. */
export function isTransient(error: unknown): boolean {
  if (!isRecord(error) || isContextOverflow(error) || isSpentQuota(error)) return false;
  // The Anthropic provider calls these final when they are the first event of a stream, but not later in it.
  const isEarlyEvent = statusOf(error) === 500 && /"(api|rate_limit)_error"/.test(detailsOf(error));
  return error.isRetryable === true || isEarlyEvent;
}

/** The fault is in how much the model is used, so it concerns all of the model's callers. */
export function isOverload(error: unknown): boolean {
  return [429, 503, 529].includes(statusOf(error));
}

export function isContextOverflow(error: unknown): boolean {
  const status = statusOf(error);
  if (status === 429) return false;
  const details = detailsOf(error);
  return status === 413 || CONTEXT_OVERFLOW.some((words) => words.test(details));
}

export function isSpentQuota(error: unknown): boolean {
  return statusOf(error) === 402 || SPENT_QUOTA.test(detailsOf(error));
}

/** How long the provider asks its caller to wait. A gateway's error has the provider's error as its cause. */
export function askedWaitMs(error: unknown): number | undefined {
  if (!isRecord(error)) return undefined;
  const headers = isRecord(error.responseHeaders) ? error.responseHeaders : {};
  const after = String(headers['retry-after']);
  const readings = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
    waitInBody(detailsOf(error)),
  ];
  return readings.find((ms) => ms >= 0) ?? askedWaitMs(error.cause);
}

/** Reads `"retryDelay": "9s"`, `"retry_after": 9`, `try again in 1m30s` and `retry after 9 seconds`. */
function waitInBody(body: string): number {
  const seconds = /"retry_?(?:delay|after)(?:_seconds)?":\s*"?([\d.]+)s?["\s,}]/i.exec(body)?.[1];
  if (seconds) return Number(seconds) * 1000;
  const phrase = /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?[hms][a-z]* ?){1,3})/i.exec(body)?.[1];
  if (!phrase) return Number.NaN;
  const parts = phrase
    .toLowerCase()
    .replace('millis', 'ms')
    .matchAll(/([\d.]+) ?(ms|[hms])/g);
  return Array.from(parts).reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );
}

/** A model, such as one of the SDK's mocks, may have only one of `doGenerate` and `doStream`. */
export function isUnimplemented(error: unknown): boolean {
  return (
    statusOf(error) === 0 &&
    /not implemented|functionality not supported|do(Generate|Stream) is not a function/i.test(
      messageOf(error),
    )
  );
}

export function refusesStreams(error: unknown): boolean {
  return isUnimplemented(error) || refuses(error, /\bstream(ing)?\b/i);
}

export function refusesCaching(error: unknown): boolean {
  return refuses(error, /cache_control|cache ?point|prompt caching/i);
}

/** The response schema is past a limit of the server, as opposed to being wrong. */
export function refusesSchemaSize(error: unknown): boolean {
  return (
    refuses(error, /schema|grammar/i) &&
    /too (many|complex|large|deep)|at most|exceeds?|limit of/i.test(messageOf(error))
  );
}

/** No status or code marks a feature that a server lacks: only its message does. */
export function refuses(error: unknown, feature: RegExp): boolean {
  return [400, 403, 422, 500, 501].includes(statusOf(error)) && feature.test(messageOf(error));
}

/** The HTTP status, or 0. Some gateways give it as the `code` of an error inside a stream. */
export function statusOf(error: unknown): number {
  if (!isRecord(error)) return 0;
  if (typeof error.statusCode === 'number') return error.statusCode;
  return typeof error.code === 'number' && error.code >= 400 && error.code < 600 ? error.code : 0;
}

export function messageOf(error: unknown): string {
  return toReason(error, 'model-failed').message;
}

/** The message and the provider's codes. An error inside a stream is a plain object with no response body. */
function detailsOf(error: unknown): string {
  if (!isRecord(error)) return messageOf(error);
  const inner = isRecord(error.error) ? detailsOf(error.error) : '';
  const fields = [messageOf(error), error.code, error.type, error.responseBody, inner];
  return fields.filter((field) => typeof field === 'string').join(' ');
}
