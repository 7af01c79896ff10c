import type { FlexibleSchema, JSONSchema7, ModelMessage, Tool, ToolCallPart, ToolSet } from 'ai';
import { fromJSONSchema } from 'zod';
import { SignalboxError, toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';
import { describeIssues, type SchemaIssue } from '../../values/standard-schema.js';
import { loadSdk } from './load-sdk.js';
import { toPortable } from './portable-schema.js';
import { READ_TOOL, readTool } from './read-tool.js';
import { SIGNAL_TOOL, signalTool } from './signal-tool.js';
import { toJsonSchema } from './to-json-schema.js';
import { EXPECTED_STATUS, isApprovalStatus, type ToolApproval } from './tool-approval.js';

/** The options of a model specialist that concern its tools. */
export interface ToolSettings {
  tools: ToolSet;
  toolApproval?: ToolApproval | undefined;
  toolsContext?: Record<string, unknown> | undefined;
}

/** A user's tool, with the checks that the SDK would have made. */
export interface RunnableTool {
  tool: Tool;
  jsonSchema: JSONSchema7;
  /** Gives the value for the tool from a model's input. Throws if the input does not fit. */
  parse(input: unknown): Promise<unknown>;
  /** A model's input in the form that the tool's own schema takes. */
  restore(input: unknown): unknown;
  /** Like `parse`, for a person's input, which follows the tool's own schema and not the portable one. */
  parseEdit(input: unknown): Promise<unknown>;
  /** Throws if the tool has a `contextSchema` that its context does not fit. */
  getContext(): Promise<unknown>;
}

export interface PreparedTools {
  /** The user's tools as the model is shown them. None has `execute`, so the SDK runs none outside a step. */
  declared: ToolSet;
  /** About how much of each request the declarations take. */
  chars: number;
  runnable: Map<string, RunnableTool>;
  /** The name of the built-in tool that reads a cut text. It never hides a tool of the user's. */
  readToolName: string;
  /** What the `toolApproval` option says of a call, or nothing if it does not cover the call. */
  consult(call: ToolCallPart, getMessages: () => ModelMessage[]): Promise<unknown>;
}

/** What version 7 of the SDK adds to a tool. */
interface ContextFields {
  contextSchema?: FlexibleSchema;
  description?: string | ((options: { context: unknown }) => string);
}

const INPUT_HOOKS = ['onInputStart', 'onInputDelta', 'onInputAvailable'] as const;

export function checkTools({ tools, toolApproval, toolsContext = {} }: ToolSettings): void {
  const refuse = (field: string, fault: string) =>
    new SignalboxError('invalid-options', `Invalid modelSpecialist options: ${field} ${fault}.`);
  const notOurs =
    "cannot be honoured, because the provider runs this tool. Use the provider's own setting, such as requireApproval";

  for (const [name, tool] of Object.entries(tools)) {
    const field = `tools.${name}`;
    if (name === SIGNAL_TOOL) throw refuse(field, 'has the name of the built-in signal tool: rename it');
    if (!isRecord(tool) || (tool.type !== 'provider' && typeof tool.execute !== 'function')) {
      throw refuse(field, 'must be an AI SDK tool with an execute function');
    }
    if (!tool.execute && tool.needsApproval) throw refuse(`${field}.needsApproval`, notOurs);
  }
  for (const name of Object.keys(toolsContext)) {
    if (!Object.hasOwn(tools, name)) throw refuse(`toolsContext.${name}`, 'names no tool');
  }
  for (const [name, rule] of Object.entries(isRecord(toolApproval) ? toolApproval : {})) {
    const field = `toolApproval.${name}`;
    if (!Object.hasOwn(tools, name)) throw refuse(field, 'names no tool');
    if (typeof rule !== 'function' && !isApprovalStatus(rule)) {
      throw refuse(field, `must be a function or ${EXPECTED_STATUS}`);
    }
    const status = typeof rule === 'object' ? rule?.type : rule;
    const allows = !status || status === 'approved' || status === 'not-applicable';
    if (!allows && !tools[name]?.execute) throw refuse(field, notOurs);
  }
}

/** `context` is the run's. A tool gets it unless `toolsContext` has one for that tool. */
export async function prepareTools(settings: ToolSettings, context: unknown): Promise<PreparedTools> {
  const { tools, toolApproval } = settings;
  const toolsContext = {
    ...Object.fromEntries(Object.keys(tools).map((name) => [name, context])),
    ...settings.toolsContext,
  };
  const declared: ToolSet = {};
  const runnable = new Map<string, RunnableTool>();
  let chars = JSON.stringify([signalTool, readTool]).length;
  for (const [name, tool] of Object.entries(tools)) {
    const prepared = await prepareTool(name, tool, toolsContext[name]);
    declared[name] = prepared.declared;
    chars += JSON.stringify([name, prepared.declared.description, prepared.runnable.jsonSchema]).length;
    if (tool.execute) runnable.set(name, prepared.runnable);
  }

  let readToolName = READ_TOOL;
  while (Object.hasOwn(tools, readToolName)) readToolName += '_';

  const consult: PreparedTools['consult'] = async (toolCall, getMessages) => {
    if (!toolApproval) return undefined;
    const shared = { messages: getMessages(), runtimeContext: context };
    if (typeof toolApproval === 'function') {
      return toolApproval({ toolCall, tools, toolsContext, ...shared });
    }
    const { toolName, toolCallId, input } = toolCall;
    const rule = Object.hasOwn(toolApproval, toolName) ? toolApproval[toolName] : undefined;
    if (typeof rule !== 'function') return rule;
    const toolContext = await runnable.get(toolName)?.getContext();
    return rule(input, { toolCallId, toolContext, ...shared });
  };
  return { declared, chars, runnable, readToolName, consult };
}

async function prepareTool(name: string, tool: Tool, context: unknown) {
  const { asSchema, jsonSchema } = await loadSdk();
  const { contextSchema, description } = tool as ContextFields;
  const strict = asSchema(tool.inputSchema);
  const ownSchema = await toJsonSchema(tool.inputSchema);
  const portable = tool.type === 'provider' ? undefined : toPortable(ownSchema);

  const validate = async (input: unknown) => {
    const checked = (await strict.validate?.(input)) ?? { success: true, value: input };
    if (!checked.success) throw new Error(`Invalid input: ${describeRefusal(checked.error)}`);
    return checked.value;
  };
  const runnable: RunnableTool = {
    tool,
    jsonSchema: ownSchema,
    async parse(input) {
      if (!isRecord(input)) throw new Error('The input must be a JSON object.');
      return validate(runnable.restore(input));
    },
    restore: (input) => (portable ? portable.restore(input) : input),
    async parseEdit(input) {
      if (!strict.validate) checkByJsonSchema(input, ownSchema);
      return validate(input);
    },
    async getContext() {
      const checked = contextSchema && (await asSchema(contextSchema).validate?.(context));
      if (!checked) return context;
      if (checked.success) return checked.value;
      const message = `The context does not fit tools.${name}.contextSchema: ${describeRefusal(checked.error)}`;
      throw new SignalboxError('invalid-options', message, { retryable: false });
    },
  };

  // The SDK is not given the context, so each function that it would call with one gets it here.
  const hooks = INPUT_HOOKS.flatMap((hookName) => {
    const hook = tool[hookName] as ((options: object) => unknown) | undefined;
    const bound = async (options: object) =>
      hook?.({ ...options, ...toContextOptions(await runnable.getContext()) });
    return hook ? [[hookName, bound]] : [];
  });
  const declared = {
    ...tool,
    ...Object.fromEntries(hooks),
    description:
      typeof description === 'function' ? description({ context: await runnable.getContext() }) : description,
    inputSchema: portable ? jsonSchema(portable.schema) : tool.inputSchema,
    contextSchema: undefined,
    execute: undefined,
    needsApproval: undefined,
  } as Tool;
  return { declared, runnable };
}

/** Version 6 of the SDK calls it `experimental_context`, and version 7 `context`. */
export function toContextOptions(context: unknown) {
  return { context, experimental_context: context };
}

/** An MCP tool, like any made with the SDK's `jsonSchema`, has no check of its own. */
function checkByJsonSchema(input: unknown, schema: JSONSchema7): void {
  let issues: SchemaIssue[] | undefined;
  try {
    issues = fromJSONSchema(schema as Parameters<typeof fromJSONSchema>[0]).safeParse(input).error?.issues;
  } catch (error) {
    throw new Error(`The tool's schema cannot check an edit: ${toReason(error, '').message}`);
  }
  if (issues) throw new Error(`Invalid input: ${describeIssues(issues)}`);
}

function describeRefusal(error: Error): string {
  const { issues } = error as { issues?: SchemaIssue[] };
  return issues ? describeIssues(issues) : toReason(error, 'invalid-input').message;
}
