import { setTimeout as sleep } from 'node:timers/promises';
import { MockLanguageModelV3 } from 'ai/test';

const PIECES = 10;
const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/**
 * A model that streams `reply` in ten pieces. `reply` gets the prompt as JSON text, and whether JSON is asked for.
 * The model's `doStreamCalls` lists its calls.
 */
export function mockModel(
  reply: (prompt: string, wantsJson: boolean) => string,
  { firstMs = 0, gapMs = 0 } = {},
) {
  return new MockLanguageModelV3({
    async doStream({ prompt, responseFormat }) {
      const text = reply(JSON.stringify(prompt), responseFormat?.type === 'json');
      const length = Math.ceil(text.length / PIECES);
      const stream = new ReadableStream({
        async start(controller) {
          controller.enqueue({ type: 'text-start', id: 'text' });
          for (let at = 0; at < text.length; at += length) {
            await sleep(at === 0 ? firstMs : gapMs);
            controller.enqueue({ type: 'text-delta', id: 'text', delta: text.slice(at, at + length) });
          }
          controller.enqueue({ type: 'text-end', id: 'text' });
          controller.enqueue({ type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage });
          controller.close();
        },
      });
      return { stream };
    },
  });
}
