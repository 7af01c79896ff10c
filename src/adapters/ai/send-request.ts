import type {
  FinishReason,
  generateText,
  LanguageModelMiddleware,
  LanguageModelUsage,
  ModelMessage,
} from 'ai';
import type { Toolkit } from '../../runtime/functions.js';
import type { ChosenModel, Price } from './choose-model.js';
import type { CachePlan } from './claude-middleware.js';
import { KNOWN_ENDINGS } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import { accepts, noteRefusal } from './model-state.js';
import { payForCall } from './pay-for-call.js';
import { prepareTurn } from './prepare-turn.js';
import { BrokenReply, isUnimplemented, refusesStreams, statusOf } from './read-error.js';

/** Who calls: the models for its route, and the toolkit that records and pays for the call. */
export interface Caller extends ChosenModel {
  toolkit: Toolkit;
}

export type Settings = Pick<
  Parameters<typeof generateText>[0],
  'model' | 'system' | 'tools' | 'output' | 'maxRetries' | 'abortSignal' | 'experimental_telemetry'
> & { messages: ModelMessage[] };

/** One request to one model. */
export interface Request {
  settings: Settings;
  whole?: boolean;
  once?: boolean;
  cache: CachePlan | undefined;
  price: Price | undefined;
  toolkit: Toolkit;
  /** Gets the reply's text as it comes. */
  show(text: string): void;
}

export interface RawReply {
  text: string;
  finishReason: FinishReason;
  rawFinishReason?: string;
  usage: LanguageModelUsage;
  response: { messages: ModelMessage[] };
  sources: { url?: string; title?: string }[];
}

/** A server would not stream, or it answered in full where the provider could read only a stream. */
type NoStream = 'refused' | 'unread';

const BROKE_OFF = 'The reply broke off before its end.';

/** Streams the reply if the model can, because Node gives up on a response that has no headers after 300 s. */
export async function sendRequest(request: Request): Promise<RawReply> {
  const { model } = request.settings;
  const whole =
    request.whole &&
    (await generate(request).catch((error) => (isUnimplemented(error) ? undefined : Promise.reject(error))));
  if (whole) return whole;
  const streamed = accepts(model, 'streaming') && (await stream(request));
  if (typeof streamed === 'object') return streamed;

  const raw = await generate(request).catch((error) => {
    if (streamed === 'unread' && isUnimplemented(error)) throw new BrokenReply(BROKE_OFF);
    throw statusOf(error) === 200 ? new BrokenReply(error) : error;
  });
  if (streamed) noteRefusal(model, 'streaming');
  // The answer that could not be read cost about as much as this one.
  if (streamed === 'unread') pay(request, raw.usage, raw.text.length);
  if (raw.text) request.show(raw.text);
  return raw;
}

async function generate(request: Request): Promise<RawReply> {
  const { generateText } = await loadSdk();
  request.toolkit.abortSignal.throwIfAborted();
  const raw = await generateText(await prepareTurn(request.settings, request.cache));
  pay(request, raw.usage, JSON.stringify(raw.content).length);
  return raw;
}

async function stream(request: Request): Promise<RawReply | NoStream> {
  const { InvalidResponseDataError, NoOutputGeneratedError, streamText } = await loadSdk();
  request.toolkit.abortSignal.throwIfAborted();
  let began = false;
  const noteBeginning: LanguageModelMiddleware = {
    specificationVersion: 'v3',
    async wrapStream({ doStream }) {
      const response = await doStream();
      began = true;
      return response;
    },
  };
  const settings = await prepareTurn(request.settings, request.cache, noteBeginning);
  // Each of the result's own promises, such as `text`, copies the stream, which costs more than the rest of the call.
  let reply: RawReply | undefined;
  const onStepFinish = (step: RawReply) => {
    reply = step;
  };
  const result = streamText({ ...settings, onStepFinish, onError: () => {} });
  const errors: unknown[] = [];
  let written = 0;
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'text-delta' && part.text) request.show(part.text);
      if (part.type === 'text-delta' || part.type === 'reasoning-delta') written += part.text.length;
      if (part.type === 'tool-call') written += JSON.stringify(part.input ?? null).length;
      if (part.type === 'error') errors.push(part.error);
    }
  } catch (error) {
    errors.push(error);
  }
  if (written > 0 || reply?.usage.totalTokens) pay(request, reply?.usage, written);

  const finished = reply && (reply.rawFinishReason || KNOWN_ENDINGS.includes(reply.finishReason));
  if (!finished && written === 0 && !(request.once && began)) {
    const isSilence = (error: unknown) =>
      InvalidResponseDataError.isInstance(error) || NoOutputGeneratedError.isInstance(error);
    if (errors.some(refusesStreams)) return 'refused';
    if (errors.every(isSilence)) return 'unread';
  }
  if (errors.length > 0) throw began || statusOf(errors[0]) === 200 ? new BrokenReply(errors[0]) : errors[0];
  if (!reply || !finished) throw new BrokenReply(BROKE_OFF);
  return reply;
}

function pay(request: Request, usage: LanguageModelUsage | undefined, writtenChars: number): void {
  const { toolkit, price, settings } = request;
  payForCall(toolkit, price, { usage, writtenChars, prompt: [settings.system, settings.messages] });
}
