import type { LanguageModelMiddleware } from 'ai';

type CallOptions = Parameters<NonNullable<LanguageModelMiddleware['wrapGenerate']>>[0]['params'];

interface Part {
  type: string;
  toolCallId?: string;
  providerExecuted?: boolean;
}

/**
 * Gives a new id to each tool call whose id is empty or already used in the conversation. This must happen
 * before the SDK reads the reply, because the SDK replaces a call with the first call that has the same id.
 */
export const uniqueCallIds: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapGenerate({ doGenerate, params }) {
    const result = await doGenerate();
    return { ...result, content: result.content.map(createRenamer(params)) };
  },
  async wrapStream({ doStream, params }) {
    const result = await doStream();
    const rename = createRenamer(params);
    const reader = result.stream.getReader();
    // A `TransformStream` is three streams, and making one is slow on Node 20.
    const stream: typeof result.stream = new ReadableStream({
      async pull(controller) {
        const { done, value } = await reader.read();
        if (done) controller.close();
        else controller.enqueue(rename(value));
      },
      cancel: (reason) => reader.cancel(reason),
    });
    return { ...result, stream };
  },
};

function createRenamer({ prompt }: CallOptions) {
  const used = new Set(['']);
  for (const message of prompt) {
    if (message.role !== 'assistant') continue;
    for (const part of message.content) if (part.type === 'tool-call') used.add(part.toolCallId);
  }
  return <Given extends Part>(part: Given): Given => {
    // A provider matches its own calls to their results by id, so those ids must stay.
    if (part.type !== 'tool-call' || part.providerExecuted) return part;
    let toolCallId = part.toolCallId ?? '';
    // Mistral accepts only ids of nine letters and digits.
    for (let count = used.size; used.has(toolCallId); count++) {
      toolCallId = `call${String(count).padStart(5, '0')}`;
    }
    used.add(toolCallId);
    return { ...part, toolCallId };
  };
}
