import type { AssistantModelMessage, JSONSchema7, ModelMessage, ToolSet } from 'ai';
import { checkEnding, describeFailure } from './describe-failure.js';
import { loadSdk } from './load-sdk.js';
import { paragraphs } from './quote-data.js';
import { retryRequest } from './retry-request.js';
import { type Caller, type Settings, sendRequest } from './send-request.js';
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

/** One call of a model, paid for however it ends. Call it inside a step. */
export async function callModel(caller: Caller, request: ModelRequest): Promise<Reply> {
  const { abortSignal } = caller.toolkit;
  const settings = await toSettings(caller, request);
  try {
    const raw = await retryRequest(() => sendRequest(caller, settings, request.live ?? false), abortSignal);
    checkEnding(raw);
    const message = request.tools && raw.response.messages.find((one) => one.role === 'assistant');
    return {
      text: dropReasoning(raw.text),
      cutOff: raw.finishReason === 'length',
      paused: raw.rawFinishReason === 'pause_turn',
      message,
      sources: request.tools && raw.sources.map(({ url, title }) => ({ url, title })),
    };
  } catch (error) {
    abortSignal.throwIfAborted();
    throw describeFailure(error);
  }
}

async function toSettings(
  { model, instructions, toolkit }: Caller,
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
