import type { ModelMessage } from 'ai';
import { cutValue } from '../../runtime/core/cut-value.js';
import { clip } from '../../values/clip.js';
import type { Exchange, Reply, TracedCaller } from './call-model.js';
import { nameOf } from './model-state.js';
import { paragraphs } from './quote-data.js';
import { callsOf } from './read-reply.js';
import type { Caller } from './send-request.js';
import { toStorable } from './to-storable.js';
import { textOf } from './tool-output.js';

const MAX_TEXT_CHARS = 20_000;
/** The tool's own step holds the whole result. */
const MAX_RESULT_CHARS = 2000;
const MAX_REPLY_CHARS = 8000;

/** Runs `work` as a step that calls a model, and gives the trace its prompt and reply. */
export function modelStep<Value>(
  caller: Caller,
  key: string,
  work: (caller: TracedCaller) => Promise<Value>,
): Promise<Value> {
  let last: Exchange | undefined;
  const onExchange = (exchange: Exchange) => {
    last = exchange;
  };
  return caller.toolkit.step(key, () => work({ ...caller, onExchange }), {
    kind: 'model',
    input: () => last && describePrompt(last, caller.instructions),
    toOutput: (value) => (last?.reply ? describeReply(last.reply) : value),
  });
}

/** Only what follows the model's last reply. Storing each whole prompt would grow with the square of the turns. */
function describePrompt({ model, request }: Exchange, instructions: string | undefined) {
  const start = request.messages.findLastIndex(isReply) + 1;
  const added = request.messages.slice(start).filter(({ role }) => role !== 'assistant');
  return {
    model: nameOf(model),
    ...(start === 0 && { system: cutMiddle(paragraphs(request.system, instructions)) }),
    messages: added.map((message) => ({ role: message.role, text: cutMiddle(describeContent(message)) })),
  };
}

/** The loop's own assistant messages are plain text. */
const isReply = ({ role, content }: ModelMessage) => role === 'assistant' && typeof content !== 'string';

function describeContent({ content }: ModelMessage): string {
  if (typeof content === 'string') return content;
  const texts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'tool-result')
      return `${part.toolName}: ${clip(textOf(part.output), MAX_RESULT_CHARS)}`;
    return `[${'mediaType' in part ? part.mediaType : part.type}]`;
  });
  return paragraphs(...texts);
}

/** A prompt's instructions come after its material, so its end is kept too. */
function cutMiddle(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const half = MAX_TEXT_CHARS / 2;
  const end = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  return `${clip(text, half)}\n[${text.length - MAX_TEXT_CHARS} characters are not recorded]\n${end}`;
}

function describeReply(reply: Reply) {
  const toolCalls = callsOf(reply).map(({ toolName, input }) => ({
    name: toolName,
    input: cutValue(toStorable(input)),
  }));
  return { text: clip(reply.text, MAX_REPLY_CHARS), ...(toolCalls.length > 0 && { toolCalls }) };
}
