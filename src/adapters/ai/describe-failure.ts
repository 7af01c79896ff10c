import { SignalboxError } from '../../values/error.js';
import {
  BrokenReply,
  isContextOverflow,
  isSpentQuota,
  isTransient,
  messageOf,
  refuses,
  statusOf,
} from './read-error.js';

export const KNOWN_ENDINGS = ['stop', 'tool-calls', 'length', 'content-filter'];
/** Compatible servers have their own words for a proper end, such as `eos`, and for others, such as `abort`. */
const PROPER_END = /^(eos|end|stop)/i;

/** Throws unless the model ended the reply itself, or ran out of room. */
export function checkEnding(ending: { finishReason: string; rawFinishReason?: string }): void {
  const { finishReason, rawFinishReason } = ending;
  if (finishReason === 'content-filter') {
    const message = "The provider's content filter stopped the reply.";
    throw new SignalboxError('model-refused', message, { retryable: false });
  }
  if (KNOWN_ENDINGS.includes(finishReason)) return;
  if (finishReason === 'other' && (!rawFinishReason || PROPER_END.test(rawFinishReason))) return;
  throw new BrokenReply(`The provider ended the reply early (${rawFinishReason ?? finishReason}).`);
}

/**
 * Types a failed model call. A refused request has already been sent as often as is useful, so a specialist's
 * `maxRetries` applies only to a broken reply and to an error that is not the provider's.
 */
export function describeFailure(error: unknown): SignalboxError {
  if (error instanceof SignalboxError) return error;
  if (isContextOverflow(error)) {
    const message = `The request does not fit the model's context window: ${messageOf(error)}`;
    return new SignalboxError('context-overflow', message, { cause: error, retryable: false });
  }
  const status = statusOf(error);
  const isBroken = error instanceof BrokenReply;
  const isRefused = !isBroken && status >= 400;
  const http = isRefused ? ` with HTTP ${status}` : '';
  const quota = isSpentQuota(error) ? ', because the quota is spent' : '';
  return new SignalboxError(
    status === 429 ? 'model-rate-limited' : 'model-failed',
    `The model call failed${http}${quota}: ${messageOf(error)}`,
    { cause: error, retryable: isBroken ? isTransient(error) : !isTransient(error) && !isRefused },
  );
}

/** As Ollama, llama-server and vLLM word it. */
export function refusesTools(error: unknown): boolean {
  return refuses(error, /not support tools|tools param requires|tool choice requires/i);
}

/** The provider runs an approved call each time that it gets the approval, and takes no idempotency key. */
export function mayHaveRunError(cause?: unknown): SignalboxError {
  const why = cause === undefined ? '' : ` ${messageOf(cause)}`;
  const message = `The provider may have run an approved call, so the request is not sent again.${why}`;
  return new SignalboxError('model-failed', message, { cause, retryable: false });
}

export function cutOffError(options?: { retryable: boolean }): SignalboxError {
  return new SignalboxError('model-cut-off', "The model's reply was cut off at its output limit.", options);
}

/** Text is an answer only if it is whole and there is some. */
export function requireText(reply: { text: string; cutOff: boolean }): string {
  if (reply.cutOff) throw cutOffError();
  if (!reply.text.trim()) throw new SignalboxError('model-empty', 'The model ended without an answer.');
  return reply.text;
}
