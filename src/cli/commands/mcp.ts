import { loadSdk, loadStdio } from '../../adapters/mcp/load-sdk.js';
import { readOptions } from '../../adapters/mcp/options.js';
import { registerTeam } from '../../adapters/mcp/register-team.js';
import { DRAIN_TIMEOUT_MS } from '../../runtime/handles/supervise.js';
import { HeldRuns } from '../../runtime/store/held-runs.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { findPackage } from '../find-package.js';
import { budgetFlags, readBudget } from '../input/read-budget.js';
import { loadTeam, useStore } from '../load-team.js';
import { DEFAULT_SCOPE, storeFlag, withStore } from '../open-store.js';
import { warn } from '../print.js';
import { openChannel, relayToChild } from '../protocol-channel.js';
import { untilInterrupted } from '../until-interrupted.js';

export const mcp = defineCommand({
  usage: 'mcp TEAM_FILE',
  description:
    'Offers a team as MCP tools on standard input and output, such as to a coding agent.\n' +
    'When the input closes, or at SIGTERM, steps in progress finish and the runs are kept for later.',
  maxArgs: 1,
  flags: {
    store: storeFlag,
    scope: { value: 'NAME', help: `A user or tenant (default: the team's, or "${DEFAULT_SCOPE}")` },
    name: { value: 'NAME', help: "The tool's name (default: the team's)" },
    description: { value: 'TEXT', help: 'Tells the agent what the team is for (default: its specialists)' },
    'wait-ms': { value: 'N', help: "How long a call waits before it returns the run's id (default 50000)" },
    'model-may-approve': { help: 'Let the calling model answer approvals, and not only a person' },
    'show-results': { help: 'Show the agent results, digests, progress and inner errors' },
    ...budgetFlags,
  },
  async run({ args: [file], flags }) {
    if (!file) throw usageError('Name a team file: signalbox mcp TEAM_FILE');
    const channel = openChannel();
    if (!channel) return relayToChild();
    const [{ McpServer }, { serveStdio, StdioServerTransport }] = await Promise.all([loadSdk(), loadStdio()]);
    const loaded = await loadTeam(file);
    // The server is made at the client's first message. A wrong flag must fail before that.
    const options = readOptions({
      scope: flags.scope ?? definitionOf(loaded).defaults.scope ?? DEFAULT_SCOPE,
      name: flags.name,
      description: flags.description,
      waitMs: readNumber('wait-ms', flags['wait-ms']),
      modelMayApprove: flags['model-may-approve'],
      inspect: flags['show-results'],
      budget: readBudget(flags),
    });

    return withStore(flags.store, { create: true }, async ({ store, name }) => {
      await store.journal.list({ limit: 1 });
      const team = useStore(loaded, store);
      const { version } = findPackage();
      const createServer = () => {
        const server = new McpServer({ name: team.name, version });
        registerTeam(server, team, options);
        return server;
      };
      const transport = new StdioServerTransport(channel, channel);
      const serving = serveStdio(createServer, {
        transport,
        onerror: ({ message }) => warn(`mcp: ${message}`),
      });
      // The transport closes when its input ends, its output breaks, or a message is too large.
      const closed = new Promise<void>((resolve) => {
        const { onclose } = transport;
        transport.onclose = () => {
          onclose?.();
          resolve();
        };
      });
      const interrupted = untilInterrupted();
      warn(`Serving "${team.name}" over MCP on standard input and output, with ${name}.`);

      await Promise.race([interrupted, closed]);
      warn('Stopping. Steps in progress may finish first.');
      await HeldRuns.of(team.store).drain(team.name, DRAIN_TIMEOUT_MS, serving.close());
      return 0;
    });
  },
});
