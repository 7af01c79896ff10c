import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { onTestFinished } from 'vitest';
import { chatCompletions } from './chat-completions.js';
import { findUnportable } from './find-unportable.js';
import { messages } from './messages.js';
import { responses } from './responses.js';

const apiKey = 'not-a-key';
const protocols = {
  '/v1/chat/completions': chatCompletions,
  '/v1/responses': responses,
  '/v1/messages': messages,
};

const connect = {
  compatible: (baseURL) =>
    createOpenAICompatible({ name: 'local', baseURL, supportsStructuredOutputs: true, includeUsage: true })(
      'test',
    ),
  openai: (baseURL) => createOpenAI({ baseURL, apiKey })('gpt-4.1'),
  anthropic: (baseURL) => createAnthropic({ baseURL, apiKey })('claude-sonnet-4-5'),
};

export const providers = Object.keys(connect);

/**
 * A real provider, talking to a loopback server that `script` speaks for: a function of the request, or a
 * list of replies. A reply is text, or `{ text, json, calls: [[name, input]], end, status, headers, whole }`.
 * `error` is the HTTP status of an error event that ends the stream, and `body` replaces an error's body.
 * `cached` and `cacheWritten` are parts of the input tokens. `end: 'reset'` closes the socket in mid-stream.
 * A call's third item is its id, and `native` lists content in the provider's own form, which comes first.
 * Like the providers, the server answers 400 to a schema that is not portable.
 */
export async function startModel(provider, script) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const protocol = protocols[incoming.url];
    const body = await json(incoming);
    const closed = new Promise((resolve) => outgoing.on('close', resolve));
    const request = { ...protocol.read(body), body, closed, at: Date.now() };
    const index = requests.push(request) - 1;
    // A provider's own tool has no schema.
    const faults = [request.schema, ...Object.values(request.tools)]
      .filter(Boolean)
      .flatMap(protocol.findFaults ?? findUnportable);
    const scripted =
      faults.length > 0 ? { status: 400, text: faults.join('; ') } : await play(script, request, index);
    send(
      outgoing,
      protocol,
      body,
      toReply(scripted ?? { status: 400, text: 'The script has run out.' }, index),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  return { model: connect[provider](baseURL), requests, baseURL };
}

function play(script, request, index) {
  const entry = Array.isArray(script) ? script[index] : script;
  return typeof entry === 'function' ? entry(request) : entry;
}

function toReply(scripted, turn) {
  const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
  const toCall = ([name, input, id], index) => ({
    id: id ?? `call_${turn}_${index}`,
    name,
    input,
    json: JSON.stringify(input),
  });
  return {
    ...reply,
    text: reply.text ?? JSON.stringify(reply.json) ?? '',
    calls: (reply.calls ?? []).map(toCall),
  };
}

function send(outgoing, protocol, body, reply) {
  if (reply.status || reply.whole || !body.stream) {
    outgoing.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    outgoing.end(
      JSON.stringify(
        reply.status ? (reply.body ?? protocol.error(reply.status, reply.text)) : protocol.whole(reply),
      ),
    );
    return;
  }
  const { content, ending } = protocol.stream(reply, body);
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
  const failure =
    reply.error && (protocol.errorEvent ?? protocol.error)(reply.error, 'Something went wrong.');
  const last = failure ? [failure] : ending;
  for (const event of ['broken', 'reset'].includes(reply.end) ? content : [...content, ...last]) {
    if (event.type) outgoing.write(`event: ${event.type}\n`);
    outgoing.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  if (reply.end === 'reset') outgoing.socket.end();
  else outgoing.end();
}
