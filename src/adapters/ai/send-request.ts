import type { FinishReason, generateText, LanguageModelUsage, ModelMessage } from 'ai';
import type { Toolkit } from '../../runtime/functions.js';
import type { ChosenModel } from './choose-model.js';
import { isUnimplemented, KNOWN_ENDINGS, refusesStreams } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import { prepareTurn } from './prepare-turn.js';

/** Who calls: the model for its route, and the toolkit that records and pays for the call. */
export interface Caller extends ChosenModel {
  toolkit: Toolkit;
}

export type Settings = Pick<
  Parameters<typeof generateText>[0],
  'model' | 'system' | 'tools' | 'output' | 'maxRetries' | 'abortSignal' | 'experimental_telemetry'
> & { messages: ModelMessage[] };

interface RawReply {
  text: string;
  finishReason: FinishReason;
  rawFinishReason?: string;
  usage: LanguageModelUsage;
  response: { messages: ModelMessage[] };
  sources: { url?: string; title?: string }[];
}

/** A server would not stream, or it answered in full where the provider could read only a stream. */
type NoStream = 'refused' | 'unread';

const CHARS_PER_TOKEN = 4;

/** When each model last gave no stream. It is soon asked again, since one empty stream may be a glitch. */
const noStreamAt = new WeakMap<object, number>();
const NO_STREAM_MS = 10 * 60_000;

/** Streams a `live` reply and takes any other whole, unless the model has only the other way. */
export async function sendRequest(caller: Caller, settings: Settings, live: boolean): Promise<RawReply> {
  if (!live) {
    return generate(caller, settings).catch(async (error) => {
      const streamed = isUnimplemented(error) && (await stream(caller, settings, () => {}));
      if (typeof streamed !== 'object') throw error;
      return streamed;
    });
  }
  const model = Object(caller.model);
  const mayStream = Date.now() - (noStreamAt.get(model) ?? Number.NEGATIVE_INFINITY) > NO_STREAM_MS;
  const streamed = mayStream && (await stream(caller, settings, caller.toolkit.progress));
  if (typeof streamed === 'object') return streamed;

  const raw = await generate(caller, settings);
  if (mayStream) noStreamAt.set(model, Date.now());
  // The answer that could not be read cost about as much as this one.
  if (streamed === 'unread') pay(caller, settings, raw.usage, raw.text.length);
  if (raw.text) caller.toolkit.progress(raw.text);
  return raw;
}

async function generate(caller: Caller, settings: Settings): Promise<RawReply> {
  const { generateText } = await loadSdk();
  settings.abortSignal?.throwIfAborted();
  const raw = await generateText(await prepareTurn(settings));
  pay(caller, settings, raw.usage, JSON.stringify(raw.content).length);
  return raw;
}

async function stream(
  caller: Caller,
  settings: Settings,
  show: (text: string) => void,
): Promise<RawReply | NoStream> {
  const { InvalidResponseDataError, NoOutputGeneratedError, streamText } = await loadSdk();
  settings.abortSignal?.throwIfAborted();
  const result = streamText({ ...(await prepareTurn(settings)), onError: () => {} });
  const errors: unknown[] = [];
  let end: Omit<RawReply, 'text' | 'response' | 'sources'> | undefined;
  let written = 0;
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'text-delta' && part.text) show(part.text);
      if (part.type === 'text-delta' || part.type === 'reasoning-delta') written += part.text.length;
      if (part.type === 'tool-call') written += JSON.stringify(part.input ?? null).length;
      if (part.type === 'error') errors.push(part.error);
      if (part.type === 'finish-step') end = part;
    }
  } finally {
    if (written > 0 || end?.usage.totalTokens) pay(caller, settings, end?.usage, written);
  }
  const finished = end && (end.rawFinishReason || KNOWN_ENDINGS.includes(end.finishReason));
  if (!finished && written === 0) {
    const isSilence = (error: unknown) =>
      InvalidResponseDataError.isInstance(error) || NoOutputGeneratedError.isInstance(error);
    if (errors.some(refusesStreams)) return 'refused';
    if (errors.every(isSilence)) return 'unread';
  }
  if (errors.length > 0) throw errors[0];
  if (!end || !finished) throw new Error('The reply broke off before its end.');
  return { ...end, text: await result.text, response: await result.response, sources: await result.sources };
}

/** A server that reports no usage would switch budgets off, so its usage is estimated. */
function pay(
  caller: Caller,
  settings: Settings,
  usage: LanguageModelUsage | undefined,
  written: number,
): void {
  const estimate = (chars: number) => Math.ceil(chars / CHARS_PER_TOKEN);
  const inputTokens =
    usage?.inputTokens ?? estimate(JSON.stringify([settings.system, settings.messages]).length);
  const outputTokens = usage?.outputTokens ?? estimate(written);
  const { input = 0, output = 0 } = caller.price ?? {};
  caller.toolkit.spend({
    inputTokens,
    outputTokens,
    cost: (inputTokens * input + outputTokens * output) / 1e6,
  });
}
