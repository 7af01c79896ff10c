import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { onTestFinished } from 'vitest';

const MAX_TOKENS = { plan: 480, text: 120 };

/**
 * The server's model at temperature 0 and with short replies, and the calls that it gets. They are printed when the
 * test ends. If `plan` is given, it answers each request for a plan in the model's place.
 */
export function recordModel({ baseURL, name }, plan?: object) {
  const calls = [];
  onTestFinished(() => {
    console.log(calls.map(({ last, text, toolCalls }) => `> ${last}\n< ${text}${toolCalls}`).join('\n\n'));
  });
  const provider = createOpenAICompatible({
    name: 'ollama',
    baseURL,
    supportsStructuredOutputs: true,
    includeUsage: true,
    transformRequestBody: (body) => ({
      ...body,
      temperature: 0,
      max_tokens: body.response_format ? MAX_TOKENS.plan : MAX_TOKENS.text,
    }),
    async fetch(url, init) {
      const body = JSON.parse(init.body);
      if (plan && body.response_format) return streamOf(JSON.stringify(plan));
      const response = await fetch(url, init);
      calls.push({
        status: response.status,
        schema: body.response_format?.json_schema.schema,
        prompt: body.messages.map(({ content }) => content).join('\n'),
        last: body.messages.at(-1).content,
        ...readStream(await response.clone().text()),
      });
      return response;
    },
  });
  return { model: provider(name), calls };
}

function streamOf(content: string) {
  const chunk = { choices: [{ delta: { content }, finish_reason: 'stop' }] };
  return new Response(`data: ${JSON.stringify(chunk)}\n\n`, {
    headers: { 'content-type': 'text/event-stream' },
  });
}

function readStream(events: string) {
  const chunks = Array.from(events.matchAll(/^data: ({.*)$/gm), ([, json]) => JSON.parse(json));
  const choices = chunks.flatMap((chunk) => chunk.choices ?? []);
  return {
    text: choices.map(({ delta }) => delta.content ?? '').join(''),
    toolCalls: choices
      .flatMap(({ delta }) => delta.tool_calls ?? [])
      .map((call) => JSON.stringify(call.function)),
    isCutOff: choices.some(({ finish_reason }) => finish_reason === 'length'),
    tokens: chunks.at(-1)?.usage?.total_tokens,
  };
}
