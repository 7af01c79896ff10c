import { createServer, type ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { explainForeign, isToken, listenOnLoopback, newToken } from '../../../inspector/serve-loopback.js';
import { createHandler } from '../../adapters/server/create-handler.js';
import { supervise } from '../../runtime/handles/supervise.js';
import { aName } from '../../runtime/run-options.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { toReason } from '../../values/error.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { loadTeam, useStore } from '../load-team.js';
import { DEFAULT_SCOPE, storeFlag, withStore } from '../open-store.js';
import { print, warn } from '../print.js';
import { untilInterrupted } from '../until-interrupted.js';

export const serve = defineCommand({
  usage: 'serve TEAM_FILE',
  description:
    'Serves a team over HTTP on 127.0.0.1 until Ctrl-C, and resumes its stalled runs.\n' +
    'Each request needs the token that is printed. To choose the token, set SIGNALBOX_TOKEN.',
  maxArgs: 1,
  flags: {
    port: { value: 'N', help: 'The port (default: a free one)' },
    store: storeFlag,
    scope: { value: 'NAME', help: `The scope of every request (default: the team's, or "${DEFAULT_SCOPE}")` },
    inspect: { help: 'Show callers digests, signals, results and inner errors too' },
  },
  async run({ args: [file], flags }) {
    if (!file) throw usageError('Name a team file: signalbox serve TEAM_FILE');
    const port = readNumber('port', flags.port) ?? 0;
    if (port > 65_535) throw usageError('--port must be at most 65535.');
    const chosenToken = process.env.SIGNALBOX_TOKEN;
    if (chosenToken !== undefined && !/^[!-~]{16,}$/.test(chosenToken))
      throw usageError('SIGNALBOX_TOKEN must be 16 or more ASCII characters, with no space.');
    const token = chosenToken ?? newToken();
    const loaded = await loadTeam(file);
    const scope = flags.scope ?? definitionOf(loaded).defaults.scope ?? DEFAULT_SCOPE;
    if (!aName.safeParse(scope).success) throw usageError('--scope must be at most 256 characters.');

    return withStore(flags.store, { create: true }, async ({ store, name }) => {
      // A store that cannot be reached should stop the server now, not fail each request.
      await store.journal.list({ limit: 1 });
      const team = useStore(loaded, store);
      const access = { scope, mayAnswer: () => true, inspect: flags.inspect };
      const server = createGuardedServer(createHandler(team, { authorize: () => access }), token);
      const origin = await listenOnLoopback(server, port);
      const supervisor = supervise(team, {
        onError: (error, run) =>
          warn(`${run ? `Run ${run.runId}` : 'The store'}: ${toReason(error, 'failed').message}`),
      });
      const interrupted = untilInterrupted();
      // A token that the user chose outlives this process, so it stays out of logs.
      print(`Serving "${team.name}" at ${origin}, with ${name}.
Send the header "Authorization: Bearer ${chosenToken ? '$SIGNALBOX_TOKEN' : token}". Press Ctrl-C to stop.`);

      await interrupted;
      server.close();
      print('Stopping. Steps that have begun may finish first.');
      await supervisor.drain();
      server.closeAllConnections();
      return 0;
    });
  },
});

/** Keeps other sites, and other users of the machine, away from the handler. */
function createGuardedServer(handle: (request: Request) => Promise<Response>, token: string) {
  // The team's own code shares this process, and must keep Node's `Request` and `Response`.
  const listener = getRequestListener(handle, { overrideGlobalObjects: false });
  const server = createServer((request, response) => {
    const foreign = explainForeign(request);
    const [, given = ''] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (foreign) refuse(response, 403, 'forbidden', foreign);
    else if (!isToken(given, token))
      refuse(
        response,
        401,
        'unauthorized',
        'Send the header "Authorization: Bearer TOKEN", with the token of this server.',
      );
    // A connection that was open before the drain can still bring a request.
    else if (!server.listening) refuse(response, 503, 'server-stopping', 'The server is stopping.');
    else void listener(request, response);
  });
  return server;
}

function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    connection: 'close',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
  });
  response.end(JSON.stringify({ code, message }));
}
