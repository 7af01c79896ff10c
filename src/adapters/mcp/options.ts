import type { ServerContext } from '@modelcontextprotocol/server';
import * as z from 'zod/mini';
import type { Budget } from '../../machines/budget.js';
import type { Question } from '../../machines/outcome.js';
import type { Awaitable } from '../../runtime/functions.js';
import { aFunction, aName, runOptionFields } from '../../runtime/run-options.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';

/** Who calls the tools, and what they may see and do. */
export interface McpCaller<Context = unknown> {
  /**
   * The caller reaches only the runs of this scope.
   * @default the team's own
   */
  scope?: string;
  /**
   * Reaches every function of the team.
   * @default the team's own
   */
  context?: Context;
  /**
   * Whether this caller may answer a question.
   * @default every question, but none if there is an `authorize`
   */
  mayAnswer?(question: Question): Awaitable<boolean>;
  /**
   * Lets the calling model answer an approval in a tool call. Otherwise only a person can, through elicitation.
   * @default false
   */
  modelMayApprove?: boolean;
  /**
   * Also shows results with their digests, the specialists' progress, every question's data, and inner errors.
   * @default false
   */
  inspect?: boolean;
}

/** How to offer a team. The fields of `McpCaller` apply to every call, unless `authorize` replaces them. */
export interface RegisterTeamOptions<Context = unknown> extends McpCaller<Context> {
  /**
   * The tool that starts a run. The other tools add `_continue`, `_cancel` and `_runs` to it.
   * @default the team's name, with `_` for each character that a tool's name cannot have
   */
  name?: string;
  /**
   * Tells the calling model what the team is for.
   * @default the names and descriptions of its specialists
   */
  description?: string;
  /** Identifies the caller of each request, such as by `request.http.authInfo`. Returning nothing refuses the call. */
  authorize?(request: ServerContext): Awaitable<(McpCaller<Context> & { scope: string }) | null | undefined>;
  /** The budget of each run. It merges with the team's by field. */
  budget?: Budget;
  /**
   * How long a call waits before it returns the id of a run that is still in progress. Keep it below the client's
   * timeout, which is 60 seconds in the official client.
   * @default 50_000
   */
  waitMs?: number;
}

/** Leaves room for `_continue` within the 64 characters that model providers allow. */
export const MAX_NAME = 55;
/** A timer that is set for longer fires at once. */
const MAX_WAIT_MS = 2 ** 31 - 1;

const callerFields = {
  scope: runOptionFields.scope,
  context: runOptionFields.context,
  mayAnswer: z.optional(aFunction),
  modelMayApprove: z.optional(z.boolean()),
  inspect: z.optional(z.boolean()),
};

const optionsSchema = z.strictObject({
  ...callerFields,
  name: z.optional(
    z.string().check(z.regex(/^[\w-]+$/, 'must have only letters, digits, _ and -'), z.maxLength(MAX_NAME)),
  ),
  description: z.optional(z.string().check(z.minLength(1))),
  authorize: z.optional(aFunction),
  budget: runOptionFields.budget,
  waitMs: z.optional(z.int().check(z.gte(1), z.lte(MAX_WAIT_MS))),
}) as z.ZodMiniType<RegisterTeamOptions>;

/** The scope is required, because a missing user id must not put the caller into a shared scope. */
const authorizedSchema = z.strictObject({ ...callerFields, scope: aName }) as z.ZodMiniType<McpCaller>;

export function readOptions(given: unknown): RegisterTeamOptions {
  return requireShape(optionsSchema, given, 'registerTeam options', 'invalid-options');
}

export async function identifyCaller(
  options: RegisterTeamOptions,
  request: ServerContext,
): Promise<McpCaller> {
  const { authorize, scope, context, mayAnswer, modelMayApprove, inspect } = options;
  const shared = { scope, context, mayAnswer, modelMayApprove, inspect };
  if (!authorize) return { ...shared, mayAnswer: mayAnswer ?? (() => true) };
  const caller = await authorize(request);
  if (!caller) throw new SignalboxError('unauthorized', 'This caller may not use the team.');
  return { ...shared, ...requireShape(authorizedSchema, caller, 'result of authorize', 'invalid-caller') };
}
