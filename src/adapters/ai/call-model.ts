import type { AssistantModelMessage, JSONSchema7, LanguageModel, ModelMessage, ToolSet } from 'ai';
import type { PricedModel } from './choose-model.js';
import { checkEnding, describeFailure, mayHaveRunError } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import { accepts, nameOf, noteRefusal, warnOnce } from './model-state.js';
import { warnIfUnpriced } from './pay-for-call.js';
import { paragraphs } from './quote-data.js';
import { BrokenReply, messageOf, refusesCaching, refusesSchemaSize } from './read-error.js';
import { retryRequest } from './retry-request.js';
import { type Caller, type RawReply, type Settings, sendRequest } from './send-request.js';
import { SIGNAL_TOOL } from './signal-tool.js';
import type { AnswerStream, ReplyReader } from './stream-answer.js';
import { dropReasoning } from './unwrap-reply.js';

export interface ModelRequest {
  /** Names the call in the SDK's spans. */
  purpose: string;
  system: string;
  messages: ModelMessage[];
  /** Asks for JSON, and for this shape if it is an object. */
  json?: JSONSchema7 | true;
  /** Declarations only: the caller runs them, each as a step. */
  tools?: ToolSet;
  /** Whether people see the text as it comes. */
  live?: boolean;
  /** Streams the run's answer from the reply. */
  answer?: AnswerStream;
  /** Asks for the reply in one piece, if the model can give it so. */
  whole?: boolean;
  /** It approves a call that the provider runs, so it is not sent again once the provider has accepted it. */
  once?: boolean;
  /** The lengths of up to two beginnings of the first message that later calls will repeat, shortest first. */
  stablePrefixes?: number[];
}

/** A model's reply as plain data, fit to be a step's record. */
export interface Reply {
  text: string;
  /** It ended at the output limit. */
  cutOff: boolean;
  /** The provider's own tools are still at work, and it wants the message back to go on. */
  paused: boolean;
  /** As the provider wants it back, with its tool calls and signed reasoning. */
  message?: AssistantModelMessage;
  /** The pages and documents that the provider says it used. */
  sources?: { url?: string; title?: string }[];
}

/** A request, and its reply once it has one. */
export interface Exchange {
  model: LanguageModel;
  request: ModelRequest;
  reply?: Reply;
}

export interface TracedCaller extends Caller {
  /** Hears each request as it is sent, and again with its reply. */
  onExchange?(exchange: Exchange): void;
}

/** Progress cannot be taken back, so this separates a broken reply from the next. */
const RESTART_NOTICE = '\n\n[The reply broke off and starts again.]\n\n';

/** One call of a model, paid for however it ends. Call it inside `modelStep`. */
export async function callModel(caller: TracedCaller, request: ModelRequest): Promise<Reply> {
  const { abortSignal, progress } = caller.toolkit;
  let asked: LanguageModel = '';
  let hasShown = false;
  let readAnswer: ReplyReader | undefined;
  const show = (text: string) => {
    readAnswer?.(text);
    if (!request.live) return;
    hasShown = true;
    progress(text);
  };
  const tryModel = async (model: PricedModel) => {
    if (hasShown) progress(RESTART_NOTICE);
    hasShown = false;
    readAnswer = request.answer?.();
    asked = model.model;
    caller.onExchange?.({ model: asked, request });
    try {
      const raw = await sendTo(model, caller, request, show);
      checkEnding(raw);
      return raw;
    } catch (error) {
      throw request.once && error instanceof BrokenReply ? mayHaveRunError(error) : error;
    }
  };
  try {
    const raw = await retryRequest(caller.models, tryModel, abortSignal);
    const message = request.tools && raw.response.messages.find((one) => one.role === 'assistant');
    const reply = {
      text: dropReasoning(raw.text),
      cutOff: raw.finishReason === 'length',
      paused: raw.rawFinishReason === 'pause_turn',
      message,
      sources: request.tools && raw.sources.map(({ url, title }) => ({ url, title })),
    };
    caller.onExchange?.({ model: asked, request, reply });
    return reply;
  } catch (error) {
    abortSignal.throwIfAborted();
    throw describeFailure(error);
  }
}

/** If the server refuses the cache marks or the size of the response schema, the request goes again without them. */
async function sendTo(
  priced: PricedModel,
  caller: Caller,
  request: ModelRequest,
  show: (text: string) => void,
): Promise<RawReply> {
  const { model, price } = priced;
  const { toolkit } = caller;
  warnIfUnpriced(toolkit, priced);
  const cache = accepts(model, 'caching') ? planCache(request) : undefined;
  try {
    return await sendRequest({
      settings: await toSettings(model, caller, request),
      whole: request.whole,
      once: request.once,
      cache,
      price,
      toolkit,
      show,
    });
  } catch (error) {
    if (cache && refusesCaching(error)) {
      noteRefusal(model, 'caching');
      return sendTo(priced, caller, request, show);
    }
    if (typeof request.json !== 'object' || !refusesSchemaSize(error)) throw error;
    warnOnce(
      model,
      `The model ${nameOf(model)} refused a response schema, so it gets that schema only in its prompt: ${messageOf(error)}`,
    );
    return sendTo(priced, caller, { ...request, json: true }, show);
  }
}

/** Writing to a cache costs extra, and a specialist with no tools of its own usually makes only one call. */
function planCache({ stablePrefixes = [], tools = {}, messages }: ModelRequest) {
  const conversation = messages.length > 1 || Object.keys(tools).some((name) => name !== SIGNAL_TOOL);
  return { prefixes: stablePrefixes, conversation };
}

async function toSettings(
  model: LanguageModel,
  { instructions, toolkit }: Caller,
  request: ModelRequest,
): Promise<Settings> {
  const { Output } = await loadSdk();
  const { json, messages, tools } = request;
  return {
    model,
    system: paragraphs(request.system, instructions),
    messages,
    tools,
    // The SDK's own JSON outputs throw on a fence or a preamble, so ask for the format and take the text.
    output: json && {
      ...Output.text(),
      responseFormat: Promise.resolve({ type: 'json' as const, schema: json === true ? undefined : json }),
    },
    maxRetries: 0,
    abortSignal: toolkit.abortSignal,
    experimental_telemetry: {
      isEnabled: true,
      functionId: request.purpose,
      recordInputs: false,
      recordOutputs: false,
    },
  };
}
