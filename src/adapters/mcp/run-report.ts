import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Outcome, Question, Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunStatus } from '../../runtime/store/store.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { abbreviateFile } from '../../values/file.js';
import type { Usage } from '../../values/usage.js';
import { visibleData } from '../visible-data.js';
import type { McpCaller } from './options.js';

/** What a tool says about a run, in `structuredContent` and as JSON text. */
export interface RunReport {
  runId: string;
  status: RunStatus;
  output?: unknown;
  /** Why the run did not complete. The message needs `inspect`. */
  reason?: { code: string; message?: string };
  /** The open questions. `answerable` says whether the calling model may answer in a tool call. */
  questions?: (Omit<Question, 'path'> & { answerable: boolean })[];
  /** Tells the calling model how to go on with a run that has not ended. */
  next?: string;
  /** Needs `inspect`. */
  results?: Result[];
  /** Needs `inspect`. */
  usage?: Usage;
}

/** Errors about the caller's own request. The message of any other error can tell about the server. */
const CALLER_ERRORS = new Set([
  'unauthorized',
  'forbidden',
  'invalid-task',
  'invalid-options',
  'invalid-json',
  'invalid-answer',
  'limit-exceeded',
  'unknown-question',
  'already-answered',
  'run-ended',
  'thread-busy',
]);

export async function mayAnswer(caller: McpCaller, question: Question): Promise<boolean> {
  return (await caller.mayAnswer?.(question)) === true;
}

export async function modelMayAnswer(caller: McpCaller, question: Question): Promise<boolean> {
  return (question.kind === 'input' || caller.modelMayApprove === true) && mayAnswer(caller, question);
}

export function reportEnding({ inspect }: McpCaller, outcome: Outcome): RunReport {
  const { runId, status, output, reason, results, usage } = outcome;
  return {
    runId,
    status,
    ...(output !== undefined && { output }),
    ...(reason && { reason: inspect ? reason : { code: reason.code } }),
    ...(inspect && { results, usage }),
  };
}

export async function reportQuestions(caller: McpCaller, questions: Question[]) {
  return Promise.all(
    questions.map(async (question) => {
      const { id, kind, text, schema } = question;
      const seesDetails = caller.inspect || (await mayAnswer(caller, question));
      const details = seesDetails && { data: visibleData(question, caller.inspect), schema };
      return { id, kind, text, ...details, answerable: await modelMayAnswer(caller, question) };
    }),
  );
}

/** The progress message for an event, if the caller may hear of the event. */
export function describeProgress({ inspect }: McpCaller, event: RunEvent): string | undefined {
  if (event.type === 'phase.changed' && event.path.length === 0) return `Phase: ${event.phase}`;
  if (event.type === 'route.changed' && event.path.length === 0) return `Route: ${event.to}`;
  if (event.type === 'delegation.started') return `${event.specialist}: started`;
  if (event.type === 'delegation.finished') return `${event.result.specialist}: ${event.result.status}`;
  return event.type === 'progress' && inspect ? event.text : undefined;
}

/** The text is JSON, so that an output cannot pose as the report around it. */
export function toToolResult(value: object, isError = false): CallToolResult {
  return {
    content: [{ type: 'text', text: JSON.stringify(value, abbreviateFile) }],
    structuredContent: { ...value },
    ...(isError && { isError }),
  };
}

export function toErrorResult(error: unknown, caller?: McpCaller, runId?: string): CallToolResult {
  const reason = toReason(error, 'internal');
  const reply = (code: string, message: string) => toToolResult({ runId, error: { code, message } }, true);
  // A run of another team or scope must look the same as a run that does not exist.
  if (reason.code === 'run-not-found' || reason.code === 'wrong-team')
    return reply('run-not-found', 'There is no run with this id.');
  if (error instanceof SignalboxError && CALLER_ERRORS.has(reason.code))
    return reply(reason.code, reason.message);
  console.error('An MCP call to a team failed:', error);
  return reply(
    reason.code,
    caller?.inspect ? reason.message : "The call failed. The server's log has the cause.",
  );
}
