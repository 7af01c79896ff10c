import { SignalboxError, toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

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
  throw new Error(`The provider ended the reply early (${rawFinishReason ?? finishReason}).`);
}

/**
 * Types a failed model call. Each request that is worth it has been sent again already, so only a reply that
 * began and then broke is left for the runtime to retry: the two never multiply.
 */
export function describeFailure(error: unknown): SignalboxError {
  if (error instanceof SignalboxError) return error;
  if (isContextOverflow(error)) {
    const message = `The request does not fit the model's context window: ${messageOf(error)}`;
    return new SignalboxError('context-overflow', message, { cause: error, retryable: false });
  }
  const status = statusOf(error);
  const refused = status >= 400;
  return new SignalboxError(
    status === 429 ? 'model-rate-limited' : 'model-failed',
    `The model call failed${refused ? ` with HTTP ${status}` : ''}: ${messageOf(error)}`,
    { cause: error, retryable: !isTransient(error) && !refused },
  );
}

/** No reply began, and the provider says that the same request may yet succeed. */
export function isTransient(error: unknown): boolean {
  return (
    isRecord(error) && error.isRetryable === true && statusOf(error) !== 200 && !isContextOverflow(error)
  );
}

/** Providers share no status or code for this, so these are their words. */
const CONTEXT_OVERFLOW = [
  /context[_ ](length|window|size|limit)[_ ](has been |is )?exceeded|exceed_context_size/i,
  /maximum (context|prompt|model) length/i,
  /(exceeds?|than|past|over) (the |this )?(model'?s? )?(available |max(imum)? )?context/i,
  /(prompt|input) (is )?too long|request_too_large/i,
  /input token count.{0,40}exceeds|exceeded model token limit/i,
  /reduce the length of the (messages|prompt)/i,
];

function isContextOverflow(error: unknown): boolean {
  const status = statusOf(error);
  if (status === 429) return false;
  return status === 413 || CONTEXT_OVERFLOW.some((words) => words.test(detailsOf(error)));
}

/** The message and the provider's codes. An error inside a stream is a plain object, and has no response body. */
function detailsOf(error: unknown): string {
  if (!isRecord(error)) return messageOf(error);
  const inner = isRecord(error.error) ? detailsOf(error.error) : '';
  return [messageOf(error), error.code, error.type, error.responseBody, inner].join(' ');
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

/** As Ollama, llama-server and vLLM word it. */
export function refusesTools(error: unknown): boolean {
  return refuses(error, /not support tools|tools param requires|tool choice requires/i);
}

/** No status or code marks a feature that a server lacks: only its message does. */
function refuses(error: unknown, feature: RegExp): boolean {
  return [400, 422, 500, 501].includes(statusOf(error)) && feature.test(messageOf(error));
}

function statusOf(error: unknown): number {
  return isRecord(error) && typeof error.statusCode === 'number' ? error.statusCode : 0;
}

function messageOf(error: unknown): string {
  return toReason(error, 'model-failed').message;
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
