import type { LanguageModel, ModelMessage } from 'ai';
import { loadSdk } from './load-sdk.js';
import { uniqueCallIds } from './unique-call-ids.js';

/**
 * Adapts the settings of a call in a tool loop. The SDK validates all of `messages` on every call, which is
 * most of the CPU time of a long loop. It does not validate the messages from `prepareStep`, as in its own loop.
 */
export async function prepareTurn<Settings extends { messages: ModelMessage[]; tools?: unknown }>(
  settings: Settings,
): Promise<Settings> {
  if (!settings.tools) return settings;
  const { wrapLanguageModel } = await loadSdk();
  const { messages } = settings;
  type Resolved = Parameters<typeof wrapLanguageModel>[0]['model'];
  return {
    ...settings,
    messages: messages.slice(0, 1),
    prepareStep: ({ model }: { model: LanguageModel }) => ({
      messages,
      model: wrapLanguageModel({ model: model as Resolved, middleware: uniqueCallIds }),
    }),
  };
}
