import { inPieces, textOf, USAGE } from './wire.js';

const reasons = { length: 'length', filter: 'content_filter' };
const errors = {
  400: ['invalid_request_error'],
  429: ['rate_limit_error', 'slow_down'],
  503: ['service_unavailable_error', 'server_is_overloaded'],
};
const usageOf = ({ cached = 0 }) => ({
  prompt_tokens: USAGE.input,
  completion_tokens: USAGE.output,
  total_tokens: USAGE.input + USAGE.output,
  prompt_tokens_details: { cached_tokens: cached },
});
const head = { id: 'chatcmpl-1', created: 1, model: 'test' };
const finishReason = (reply) =>
  reasons[reply.end] ?? reply.end ?? (reply.calls.length > 0 ? 'tool_calls' : 'stop');
const toolCall = ({ id, name, json }) => ({ id, type: 'function', function: { name, arguments: json } });

/** POST /v1/chat/completions. A stream carries usage only when asked, in a last chunk with no choices. */
export const chatCompletions = {
  read: (body) => ({
    system: textOf(body.messages.filter(({ role }) => role === 'system' || role === 'developer')),
    prompt: textOf(body.messages.filter(({ role }) => role === 'user')),
    toolResults: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
    tools: Object.fromEntries(
      (body.tools ?? []).map((tool) => [tool.function.name, tool.function.parameters]),
    ),
    schema: body.response_format?.json_schema?.schema,
  }),

  whole: (reply) => ({
    ...head,
    object: 'chat.completion',
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: reply.text || null, tool_calls: reply.calls.map(toolCall) },
        finish_reason: finishReason(reply),
      },
    ],
    usage: usageOf(reply),
  }),

  stream(reply, body) {
    const frame = { ...head, object: 'chat.completion.chunk' };
    const chunk = (delta, finish_reason = null) => ({
      ...frame,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const content = [
      chunk({ role: 'assistant', content: '' }),
      ...inPieces(reply.text).map((content) => chunk({ content })),
      ...reply.calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, ...toolCall({ ...call, json: '' }) }] }),
        ...inPieces(call.json).map((piece) =>
          chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
        ),
      ]),
    ];
    const counted = body.stream_options?.include_usage
      ? [{ ...frame, choices: [], usage: usageOf(reply) }]
      : [];
    return { content, ending: [chunk({}, finishReason(reply)), ...counted, '[DONE]'] };
  },

  error(status, message) {
    const [type, code = null] = errors[status] ?? ['server_error'];
    return { error: { message, type, param: null, code } };
  },
};
