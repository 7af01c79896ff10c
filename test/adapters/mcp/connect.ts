import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import {
  localhostHostValidation,
  localhostOriginValidation,
  NodeStreamableHTTPServerTransport,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';

/** Serves what `register` adds on 127.0.0.1, with the SDK's stateless handler or with sessions. */
export async function serveOverHttp(register, { sessions = false, readBody = undefined } = {}) {
  const makeServer = () => {
    const server = new McpServer({ name: 'test', version: '1.0.0' });
    register(server);
    return server;
  };
  const transports = new Map();
  async function handleSession(request, response) {
    let transport = transports.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void transports.set(id, transport),
      });
      await makeServer().connect(transport);
    }
    await transport.handleRequest(request, response, await readBody?.(request));
  }
  const handle = sessions ? handleSession : toNodeHandler(createMcpHandler(makeServer));
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const http = createServer((request, response) => {
    if (guards.every((allows) => allows(request, response))) void handle(request, response);
  }).listen(0, '127.0.0.1');
  await once(http, 'listening');
  return {
    url: new URL(`http://127.0.0.1:${http.address().port}/mcp`),
    close: () => void http.close().closeAllConnections(),
  };
}

export const httpTransport = (url, headers) =>
  new StreamableHTTPClientTransport(url, { requestInit: { headers } });

/** The official client. With `onForm` it supports elicitation, and with `modern` it speaks the 2026 protocol. */
export async function connect(transport, { onForm, modern = false } = {}) {
  const client = new Client(
    { name: 'test', version: '1.0.0' },
    {
      capabilities: onForm ? { elicitation: { form: {} } } : {},
      ...(modern && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    },
  );
  const forms = [];
  if (onForm)
    client.setRequestHandler('elicitation/create', ({ params }) => {
      forms.push(params);
      return onForm(params);
    });
  await client.connect(transport);
  const send = (suffix, input, options) =>
    client.callTool({ name: `release-check${suffix}`, arguments: input }, options);
  const report = async (...args) => (await send(...args)).structuredContent;
  return {
    client,
    forms,
    send,
    start: (input, options) => report('', { ticket: 'Can release 4.2 ship today?', ...input }, options),
    goOn: (input, options) => report('_continue', input, options),
    cancel: (runId) => report('_cancel', { runId }),
    runs: async () => (await report('_runs', {})).runs,
  };
}

export const accept = (content) => ({ action: 'accept', content });
