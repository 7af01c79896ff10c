import { chatCompletions } from './chat-completions.js';
import { inPieces, textOf, USAGE } from './wire.js';

const reasons = { length: 'max_output_tokens', filter: 'content_filter' };

function outputOf({ text, calls, native = [] }) {
  const message = {
    type: 'message',
    id: 'msg_1',
    status: 'completed',
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
  const toItem = ({ id, name, json }) => ({
    type: 'function_call',
    id: `fc_${id}`,
    call_id: id,
    status: 'completed',
    name,
    arguments: json,
  });
  return [...native, ...(text ? [message] : []), ...calls.map(toItem)];
}

const whole = (reply) => ({
  id: 'resp_1',
  object: 'response',
  created_at: 1,
  model: 'test',
  status: reasons[reply.end] ? 'incomplete' : 'completed',
  incomplete_details: reasons[reply.end] ? { reason: reasons[reply.end] } : null,
  output: outputOf(reply),
  usage: {
    input_tokens: USAGE.input,
    output_tokens: USAGE.output,
    total_tokens: USAGE.input + USAGE.output,
    input_tokens_details: { cached_tokens: reply.cached ?? 0 },
  },
});

function eventsOf(item, output_index) {
  const at = { item_id: item.id, output_index };
  const isText = item.type === 'message';
  const empty = { ...item, status: 'in_progress', ...(isText ? { content: [] } : { arguments: '' }) };
  const type = isText ? 'response.output_text.delta' : 'response.function_call_arguments.delta';
  return [
    { type: 'response.output_item.added', output_index, item: empty },
    ...inPieces(isText ? item.content[0].text : (item.arguments ?? '')).map((delta) => ({
      type,
      ...at,
      delta,
    })),
    { type: 'response.output_item.done', output_index, item },
  ];
}

/** POST /v1/responses. A stream ends with `response.completed` or `response.incomplete`, and no `[DONE]`. */
export const responses = {
  read: (body) => ({
    system: textOf(body.input.filter(({ role }) => role === 'system' || role === 'developer')),
    prompt: textOf(body.input.filter(({ role }) => role === 'user')),
    toolResults: body.input
      .filter(({ type }) => type === 'function_call_output')
      .map(({ output }) => textOf(output)),
    tools: Object.fromEntries((body.tools ?? []).map((tool) => [tool.name, tool.parameters])),
    schema: body.text?.format?.schema,
  }),
  whole,
  stream(reply) {
    const response = whole(reply);
    const created = { ...response, status: 'in_progress', output: [], usage: null };
    return {
      content: [{ type: 'response.created', response: created }, ...response.output.flatMap(eventsOf)],
      ending: [{ type: `response.${response.status}`, response }],
    };
  },
  error: chatCompletions.error,
  errorEvent: (status, message) => ({
    type: 'error',
    sequence_number: 9,
    ...chatCompletions.error(status, message),
  }),
};
