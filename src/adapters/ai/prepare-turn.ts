import type { LanguageModel, LanguageModelMiddleware, ModelMessage } from 'ai';
import { type CachePlan, fitSchemaLimits, isClaude, markForCaching } from './claude-middleware.js';
import { loadSdk } from './load-sdk.js';
import { uniqueCallIds } from './unique-call-ids.js';

/**
 * Gives the SDK's settings for one request, with the middleware that the model needs. `prepareStep` is used
 * because it gets the model after the SDK has resolved an id. Also, the SDK validates all of `messages` on every
 * call, which is most of the CPU time of a long loop, but not the messages from `prepareStep`.
 */
export async function prepareTurn<Settings extends { messages: ModelMessage[]; tools?: unknown }>(
  settings: Settings,
  cache: CachePlan | undefined,
  ...more: LanguageModelMiddleware[]
): Promise<Settings> {
  const { wrapLanguageModel } = await loadSdk();
  const { messages, tools } = settings;
  type Resolved = Parameters<typeof wrapLanguageModel>[0]['model'];
  const prepareStep = (step: { model: LanguageModel }) => {
    const model = step.model as Resolved;
    const middleware = [
      ...(tools ? [uniqueCallIds] : []),
      ...(isClaude(model) ? [fitSchemaLimits, ...(cache ? [markForCaching(cache)] : [])] : []),
      ...more,
    ];
    return { messages, model: wrapLanguageModel({ model, middleware }) };
  };
  return { ...settings, messages: messages.slice(0, 1), prepareStep };
}
