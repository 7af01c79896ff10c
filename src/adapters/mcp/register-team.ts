import type {
  CallToolResult,
  InputRequiredResult,
  McpServer,
  ServerContext,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { ROUTES } from '../../routes/route.js';
import type { Team } from '../../runtime/create-team.js';
import type { RunHandle } from '../../runtime/handles/run-handle.js';
import { isLocked } from '../../runtime/handles/send-command.js';
import { listRuns } from '../../runtime/store/list-runs.js';
import { requireMember } from '../../runtime/store/require-member.js';
import { definitionOf, type TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import { findAskingMode, findReturnedForm } from './elicitation.js';
import {
  identifyCaller,
  MAX_NAME,
  type McpCaller,
  type RegisterTeamOptions,
  readOptions,
} from './options.js';
import { RunCall } from './run-call.js';
import { reportEnding, toErrorResult, toToolResult } from './run-report.js';

type Reply = CallToolResult | InputRequiredResult;

const WAIT_MS = 50_000;
const LISTED_RUNS = 20;

const runId = z.string().min(1).max(256).describe('The runId that an earlier call returned');

const startInput = z.strictObject({
  ticket: z.string().describe('What the team should do. It cannot see your own conversation.'),
  attachments: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Material by name, such as a diff or logs. Give the content, not a path or a URL.'),
  constraints: z.array(z.string()).optional().describe('Rules that reach every specialist word for word'),
  thread: z.string().optional().describe('A name for a conversation. The team sees its earlier turns.'),
  route: z.enum(ROUTES).optional().describe('How much process the run starts with'),
});

const continueInput = z.strictObject({
  runId,
  answers: z.record(z.string(), z.unknown()).optional().describe("The user's answers, by question id"),
  correction: z
    .string()
    .optional()
    .describe('A change to the task. The team stops its work and plans again.'),
});

/**
 * Offers a team on an MCP server. One tool starts a run, with progress, and with questions as elicitation. Three more
 * continue, cancel and list runs. A request that is aborted or times out never cancels its run.
 *
 * @example
 * const server = new McpServer({ name: 'release-tools', version: '1.0.0' });
 * registerTeam(server, team, { description: 'Checks whether a release can ship.', scope: 'acme' });
 */
export function registerTeam<Output, TeamResult, Context>(
  server: McpServer,
  team: Team<Output, TeamResult, Context>,
  options?: RegisterTeamOptions<NoInfer<Context>>,
): void;
export function registerTeam(server: McpServer, team: Team, given: unknown = {}): void {
  if (typeof server?.registerTool !== 'function') {
    const message =
      'registerTeam needs an McpServer of @modelcontextprotocol/server 2 as its first argument.';
    throw new SignalboxError('invalid-options', message);
  }
  const definition = definitionOf(team);
  const options = readOptions(given);
  requireMember(team.store.journal.search, 'journal.search', 'registerTeam');
  requireMember(team.store.journal.poll, 'journal.poll', 'registerTeam');
  requireMember(team.store.commands, 'commands', 'registerTeam');
  const { name = team.name.replace(/[^\w-]/g, '_').slice(0, MAX_NAME), budget, waitMs = WAIT_MS } = options;
  const continueTool = `${name}_continue`;
  const attach = (id: string, { scope, context }: McpCaller) => team.attach(id, { scope, context });

  async function asCaller(
    request: ServerContext,
    work: (caller: McpCaller) => Promise<Reply>,
  ): Promise<Reply> {
    let caller: McpCaller | undefined;
    try {
      caller = await identifyCaller(options, request);
      return await work(caller);
    } catch (error) {
      return toErrorResult(error, caller);
    }
  }

  /** Opens a run, sends it what the call brings, and follows it until it settles or the wait is over. */
  function followRun(
    request: ServerContext,
    open: (caller: McpCaller) => Promise<RunHandle> | RunHandle,
    send?: (run: RunHandle, call: RunCall) => Promise<void>,
  ): Promise<Reply> {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), waitMs);
    const stopWaiting = AbortSignal.any([stop.signal, request.mcpReq.signal]);
    return asCaller(request, async (caller) => {
      const askingMode = await findAskingMode(server, request);
      // A call that brings a form repeats its first arguments, which must not start or steer a run again.
      const form = await findReturnedForm(request);
      const run = form ? attach(form.runId, caller) : await open(caller);
      const call = new RunCall(run, { request, caller, askingMode, stopWaiting, waitMs, continueTool });
      try {
        const isNew = !form && !send;
        const since = isNew ? 0 : (await run.describe()).updatedAt;
        await (form ? call.takeReturnedForm(form) : send?.(run, call));
        if (!isNew) await resumeIfStalled(run, caller);
        return await call.follow(since);
      } catch (error) {
        return toErrorResult(error, caller, run.runId);
      }
    }).finally(() => clearTimeout(timer));
  }

  /** Resolves once the run has been taken, so that an error such as `team-changed` reaches the caller. */
  async function resumeIfStalled(run: RunHandle, { scope, context }: McpCaller): Promise<void> {
    if (!(await run.describe()).stalled) return;
    await new Promise((resolve, reject) => {
      team
        .resume(run.runId, { scope, context, onEvent: resolve })
        .then(resolve, (error) => (isLocked(error) ? resolve(undefined) : reject(error)));
    });
  }

  server.registerTool(
    name,
    { description: options.description ?? describeTeam(definition), inputSchema: startInput },
    ({ route, thread, ...task }, request) =>
      followRun(request, ({ scope, context }) => team.start(task, { scope, context, route, thread, budget })),
  );

  server.registerTool(
    continueTool,
    {
      description: `Waits for a run of ${name} and returns its output. It can also answer the run's questions or correct its task.`,
      inputSchema: continueInput,
    },
    ({ runId, answers, correction }, request) =>
      followRun(
        request,
        (caller) => attach(runId, caller),
        async (run, call) => {
          if (answers) await call.takeAnswers(answers as Record<string, Json>);
          if (correction) await run.steer(correction);
        },
      ),
  );

  server.registerTool(
    `${name}_cancel`,
    {
      description: `Ends a run of ${name} for good. What the run has already done is not undone.`,
      inputSchema: z.strictObject({ runId }),
      annotations: { idempotentHint: true },
    },
    ({ runId }, request) =>
      asCaller(request, async (caller) => {
        const run = attach(runId, caller);
        await run.cancel();
        return toToolResult(reportEnding(caller, await run.outcome()));
      }),
  );

  server.registerTool(
    `${name}_runs`,
    {
      description: `Lists your newest runs of ${name}. After a call that timed out, find its runId here and call ${continueTool}: the run has gone on.`,
      inputSchema: z.strictObject({}),
      annotations: { readOnlyHint: true },
    },
    (_input, request) =>
      asCaller(request, async (caller) => {
        // Without a scope, `listRuns` would list every scope.
        const scope = caller.scope ?? definition.defaults.scope ?? '';
        const { runs } = await listRuns(team.store, { scope, team: team.name, limit: LISTED_RUNS });
        return toToolResult({
          runs: runs.map(({ runId, title, status, createdAt }) => ({ runId, title, status, createdAt })),
        });
      }),
  );
}

function describeTeam({ config, specialists }: TeamDefinition): string {
  const members = [...specialists].map(([name, { description }]) => `- ${name}: ${description}`);
  return [
    `Gives a task to the team "${config.name}" and returns its output. Its specialists:`,
    ...members,
  ].join('\n');
}
