// The server for @modelcontextprotocol/conformance. It prints its URL. docs/mcp.md has the method.
import { json } from 'node:stream/consumers';
import { registerTeam } from 'xstate-signalbox/mcp';
import * as z from 'zod';
import { TICKET, teamOf } from '../../teams.js';
import { serveOverHttp } from './connect.js';

const asks = (schema) => teamOf({ db: ({ ask }) => ask('q', { text: 'Who are you?', schema }) });

/** Each scenario calls a tool of a fixed name. */
const teams = {
  test_simple_text: teamOf({ db: () => 'This is a simple text response for testing.' }),
  test_tool_with_progress: teamOf({ db: () => 'Done.' }),
  test_error_handling: teamOf({ db: () => Promise.reject(new Error('This tool always fails.')) }),
  test_elicitation: asks(z.object({ username: z.string(), email: z.string() })),
  test_elicitation_sep1034_defaults: asks(
    z.object({
      name: z.string().default('John Doe'),
      age: z.int().default(30),
      score: z.number().default(95.5),
      status: z.enum(['active', 'inactive', 'pending']).default('active'),
      verified: z.boolean().default(true),
    }),
  ),
};

/** The scenarios send no ticket. Without one, every call would be refused before it reached its team. */
async function addTicket(request) {
  if (request.method !== 'POST') return undefined;
  const message = await json(request);
  if (message.method === 'tools/call') message.params.arguments = { ticket: TICKET };
  return message;
}

const { url } = await serveOverHttp(
  (server) => {
    for (const [name, team] of Object.entries(teams)) registerTeam(server, team, { name });
  },
  { sessions: true, readBody: addTicket },
);
console.log(url.href);
