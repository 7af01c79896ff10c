import type { ToolSet } from 'ai';
import * as z from 'zod/mini';
import type { ExecuteArgs } from '../../runtime/functions.js';
import { count } from '../../runtime/run-options.js';
import { type Specialist, specialist } from '../../runtime/specialist.js';
import { isRecord } from '../../values/json.js';
import { isStandardSchema, type StandardSchema } from '../../values/standard-schema.js';
import { chooseModels, type ModelOptions, type WithFallbacks } from './choose-model.js';
import { checkTools, prepareTools } from './prepare-tools.js';
import { toFormat } from './request-json.js';
import { runLoop } from './run-loop.js';
import type { ToolApproval } from './tool-approval.js';

type AnyTools = ToolSet | Record<string, { inputSchema: unknown }>;

/** What {@link modelSpecialist} takes. */
export interface ModelSpecialistOptions<Output = string, Tools extends AnyTools = AnyTools>
  extends ModelOptions {
  /** What it is for. The coordinator chooses by it, and the model is told it as its role. */
  description: string;
  /** AI SDK tools, an MCP client's among them. One with `needsApproval` asks a person first. */
  tools?: Tools;
  /** Approves, denies or asks about calls, as in AI SDK 7. It comes before a tool's `needsApproval`. */
  toolApproval?: NoInfer<ToolApproval<Tools>>;
  /**
   * A context for each tool that it names, as in AI SDK 7.
   * @default the run's `context`
   */
  toolsContext?: Record<string, unknown>;
  /** Any Standard Schema. Default: none, and the output is the model's text. */
  outputSchema?: StandardSchema<Output>;
  /**
   * How many model calls may use tools. Then the model gets one last call without them.
   * @default 20
   */
  maxSteps?: number;
  /**
   * The model's context window in tokens. Old tool results give way so that each request fits.
   * @default learned when the provider refuses a request
   */
  contextWindow?: number;
  /** Default 30 minutes. */
  timeoutMs?: number;
  /** Retries after a reply that broke off, was cut off or was empty. Default 0. */
  maxRetries?: number;
}

const DEFAULT_MAX_STEPS = 20;

const ownFields = {
  description: z.string().check(z.minLength(1)),
  tools: z.optional(z.record(z.string(), z.unknown())),
  outputSchema: z.optional(z.custom(isStandardSchema, 'must be a Standard Schema, such as a zod schema')),
  toolApproval: z.optional(
    z.custom(
      (value) => typeof value === 'function' || isRecord(value),
      'must be a function, or an object by tool name',
    ),
  ),
  toolsContext: z.optional(z.record(z.string(), z.unknown())),
  maxSteps: count(1),
  contextWindow: count(1000),
  timeoutMs: z.optional(z.unknown()),
  maxRetries: z.optional(z.unknown()),
};

/**
 * A specialist that is a model in a tool loop. It sees only its digest, inputs and constraints, and each
 * model call and tool call is a step, so a crash repeats none that finished.
 *
 * @example
 * const billing = modelSpecialist({
 *   model: openai('gpt-5'),
 *   description: 'Corrects charges',
 *   tools: { refund: tool({ inputSchema: z.object({ order: z.int() }), needsApproval: true, execute: refund }) },
 * });
 */
export function modelSpecialist<Output = string, Tools extends AnyTools = AnyTools>(
  options: WithFallbacks<ModelSpecialistOptions<Output, Tools>>,
): Specialist<NoInfer<Output>> {
  const models = chooseModels(options, 'modelSpecialist', ownFields);
  const { description, outputSchema, maxSteps = DEFAULT_MAX_STEPS, timeoutMs, maxRetries } = options;
  // A tool typed by another release of the SDK's packages is no `ToolSet` to the compiler, yet runs the same.
  const tools = (options.tools ?? {}) as ToolSet;
  const { toolApproval, toolsContext, contextWindow } = options;
  const toolSettings = { tools, toolApproval: toolApproval as ToolApproval | undefined, toolsContext };
  checkTools(toolSettings);

  const execute = async (args: ExecuteArgs) => {
    const format = outputSchema && (await toFormat(outputSchema));
    const prepared = await prepareTools(toolSettings, args.context);
    const loop = { description, tools: prepared, format, maxSteps, contextWindow };
    return (await runLoop({ ...models[args.route], toolkit: args }, args, loop)) as Output;
  };
  return specialist({ description, execute, outputSchema, timeoutMs, maxRetries });
}
