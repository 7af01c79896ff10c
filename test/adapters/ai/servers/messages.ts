import { findUnportable } from './find-unportable.js';
import { inPieces, textOf, USAGE } from './wire.js';

const reasons = { length: 'max_tokens', filter: 'refusal', pause: 'pause_turn' };
const errors = { 400: 'invalid_request_error', 429: 'rate_limit_error', 529: 'overloaded_error' };

const whole = ({ text, calls, end, native = [], cached = 0, cacheWritten = 0 }) => ({
  id: 'msg_1',
  type: 'message',
  role: 'assistant',
  model: 'test',
  content: [
    ...native,
    ...(text ? [{ type: 'text', text }] : []),
    ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
  ],
  stop_reason: reasons[end] ?? (calls.length > 0 ? 'tool_use' : 'end_turn'),
  stop_sequence: null,
  usage: {
    input_tokens: USAGE.input - cached - cacheWritten,
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: cacheWritten,
    output_tokens: USAGE.output,
  },
});

function eventsOf(block, index) {
  const isText = block.type === 'text';
  if (!isText && !block.input) {
    return [
      { type: 'content_block_start', index, content_block: block },
      { type: 'content_block_stop', index },
    ];
  }
  const deltas = isText
    ? inPieces(block.text).map((text) => ({ type: 'text_delta', text }))
    : inPieces(JSON.stringify(block.input)).map((partial_json) => ({
        type: 'input_json_delta',
        partial_json,
      }));
  return [
    {
      type: 'content_block_start',
      index,
      content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) },
    },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

/** POST /v1/messages. A stream gives input tokens at its start, and the output's total in `message_delta`. */
export const messages = {
  read(body) {
    const blocks = body.messages.filter(({ role }) => role === 'user').flatMap(({ content }) => content);
    return {
      system: textOf(body.system),
      prompt: textOf(blocks.filter(({ type }) => type === 'text')),
      toolResults: blocks.filter(({ type }) => type === 'tool_result').map(textOf),
      tools: Object.fromEntries((body.tools ?? []).map((tool) => [tool.name, tool.input_schema])),
      schema: body.output_config?.format?.schema,
    };
  },
  /** Unlike OpenAI, it takes some optional fields. */
  findFaults(schema) {
    const faults = findUnportable(schema);
    const others = faults.filter((fault) => !fault.endsWith(' is optional'));
    return faults.length - others.length > 24 ? faults : others;
  },
  whole,
  stream(reply) {
    const { content, stop_reason, usage, ...head } = whole(reply);
    const message = { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    return {
      content: [{ type: 'message_start', message }, { type: 'ping' }, ...content.flatMap(eventsOf)],
      ending: [
        {
          type: 'message_delta',
          delta: { stop_reason, stop_sequence: null },
          usage: { output_tokens: USAGE.output },
        },
        { type: 'message_stop' },
      ],
    };
  },
  error: (status, message) => ({
    type: 'error',
    error: {
      type: errors[status] ?? 'api_error',
      message,
    },
    request_id: 'req_1',
  }),
};
