import type { ModelMessage, ToolCallPart } from 'ai';
import type { Records } from '../../runtime/calls/records.js';
import type { ExecuteArgs } from '../../runtime/functions.js';
import { toReason } from '../../values/error.js';
import { clone, fingerprint, isRecord } from '../../values/json.js';
import {
  type ApprovalQuestion,
  askApproval,
  describeDenial,
  type EditableCall,
  toQuestion,
} from './ask-approval.js';
import { type PreparedTools, type RunnableTool, toContextOptions } from './prepare-tools.js';
import { SIGNAL_TOOL } from './signal-tool.js';
import { toStorable } from './to-storable.js';
import { readApprovalStatus } from './tool-approval.js';

/** What the calls of one reply share. */
export interface CallScope {
  args: ExecuteArgs;
  records: Records;
  tools: PreparedTools;
  /** What the model had been told when it made the calls. It is built on demand, because few tools read it. */
  getMessages(): ModelMessage[];
  /** The model has already replied to these calls' results, so none may start now. */
  isOver: boolean;
  /** Why no new call may run, if that is so. */
  refusal: string | undefined;
}

/** Whether a call may run, and with what. `isEdited` means that a person gave this input. */
export type Clearance = { refused: string } | { input: unknown; isEdited?: boolean };

/** Asks a person if that is needed. It is a function so that all of a reply's questions can be asked together. */
export type Settle = () => Promise<Clearance>;

const NOT_RUN = 'This call did not run.';
const CHANGED = `${NOT_RUN} Its tool changed after it was approved.`;

/** The second argument of a tool's functions. */
export async function toToolOptions(scope: CallScope, tool: RunnableTool, call: ToolCallPart, key: string) {
  const { abortSignal, runId, idempotencyKey } = scope.args;
  return {
    toolCallId: call.toolCallId,
    get messages() {
      return scope.getMessages();
    },
    abortSignal,
    runId,
    idempotencyKey: `${idempotencyKey}/${key}`,
    ...toContextOptions(await tool.getContext()),
  };
}

/** Checks a call that has no stored result. What is stored decides before what the code says now. */
export async function checkCall(scope: CallScope, call: ToolCallPart, key: string): Promise<Settle> {
  const tool = scope.tools.runnable.get(call.toolName);
  const parsed = await parseCall(scope, call, tool);
  const asked = findQuestion(scope, key);
  const editable = tool && { tool, input: call.input };
  const refuse = (refused: string) => async () => ({ refused });

  // Release 0.1 stored nothing for a call that it refused.
  if (scope.isOver) return refuse(asked ? describeDenial() : 'refused' in parsed ? parsed.refused : NOT_RUN);
  if (asked) return () => settle(scope, key, asked, editable, parsed);
  if (scope.refusal) return refuse(scope.refusal);
  if (!tool || 'refused' in parsed) return async () => parsed;

  const { type, reason } = await decide(scope, tool, { ...call, input: parsed.input }, key);
  if (type === 'denied') return refuse(describePolicyDenial(reason));
  if (type !== 'user-approval') return async () => parsed;
  const question = await keepQuestion(
    scope,
    key,
    toQuestion(call.toolName, toStorable(parsed.input), reason),
  );
  return () => settle(scope, key, question, editable, parsed);
}

/** The same for a call that the provider runs, and for which it has asked approval. */
export async function checkProviderCall(scope: CallScope, call: ToolCallPart, key: string): Promise<Settle> {
  let question = findQuestion(scope, key);
  if (!question) {
    const refused = scope.isOver ? NOT_RUN : scope.refusal;
    if (refused) return async () => ({ refused });
    const status = await scope.tools.consult(call, scope.getMessages);
    const { type, reason } = readApprovalStatus(status, call.toolName);
    if (type === 'denied') return async () => ({ refused: describePolicyDenial(reason) });
    if (type === 'approved') return async () => ({ input: call.input });
    question = await keepQuestion(scope, key, toQuestion(call.toolName, toStorable(call.input), reason));
  }
  return async () => {
    const approval = await askApproval(scope.args, `${key}:approval`, question);
    return approval.approved ? { input: call.input } : { refused: describeDenial(approval.reason) };
  };
}

async function parseCall({ tools }: CallScope, call: ToolCallPart, tool?: RunnableTool): Promise<Clearance> {
  if (!tool) {
    const names = [...Object.keys(tools.declared), SIGNAL_TOOL].join(', ');
    return { refused: `There is no tool named ${call.toolName}. There are: ${names}.` };
  }
  try {
    // A copy, so that a tool which changes its input does not change the conversation.
    return { input: await tool.parse(clone(call.input)) };
  } catch (error) {
    return { refused: toReason(error, 'invalid-input').message };
  }
}

async function decide(scope: CallScope, tool: RunnableTool, call: ToolCallPart, key: string) {
  const options = await toToolOptions(scope, tool, call, key);
  const status = await scope.tools.consult(call, scope.getMessages);
  if (status !== undefined && status !== null) return readApprovalStatus(status, call.toolName);
  const { needsApproval } = tool.tool;
  // Release 0.1 stored what a `needsApproval` function said under this key.
  const mustAsk =
    scope.records.read(`${key}:check`) === true ||
    (typeof needsApproval === 'function' ? await needsApproval(call.input, options) : needsApproval);
  return readApprovalStatus(mustAsk ? 'user-approval' : undefined, call.toolName);
}

/** `isRaw` marks a question of release 0.1, which showed the input before it was parsed. */
type StoredQuestion = ApprovalQuestion & { isRaw?: true };

function findQuestion({ records }: CallScope, key: string): StoredQuestion | undefined {
  const stored = records.read(`${key}:question`);
  if (stored) return stored as unknown as ApprovalQuestion;
  const asked = records.readQuestion(`${key}:approval`);
  return asked && { ...(asked as ApprovalQuestion), isRaw: true };
}

/** The runtime forgets an open question when its work is retried, so the question is stored here too. */
async function keepQuestion({ records }: CallScope, key: string, question: ApprovalQuestion) {
  await records.write(`${key}:question`, question);
  return question;
}

async function settle(
  { args }: CallScope,
  key: string,
  { isRaw, ...question }: StoredQuestion,
  editable: EditableCall | undefined,
  parsed: Clearance,
): Promise<Clearance> {
  const approval = await askApproval(args, `${key}:approval`, question, editable);
  if (!approval.approved) return { refused: describeDenial(approval.reason) };
  if (approval.edited) return { input: approval.edited.value, isEdited: true };
  if ('refused' in parsed) return { refused: `${CHANGED} ${parsed.refused}` };
  if (isRaw) return parsed;
  try {
    return { input: asShown(parsed.input, question.data.input) };
  } catch {
    return { refused: CHANGED };
  }
}

/**
 * The input that the person saw. Parsing again can give another, when a default is random or a deploy changed
 * it. The new value is still needed where JSON only describes it, as for a `Map`. Throws if such a part differs.
 */
function asShown(parsed: unknown, shown: unknown): unknown {
  if (fingerprint(toStorable(parsed)) === fingerprint(shown)) return parsed;
  if (Array.isArray(parsed) && Array.isArray(shown)) {
    return shown.map((item, index) => asShown(parsed[index], item));
  }
  if (isRecord(parsed) && Object.getPrototypeOf(parsed) === Object.prototype && isRecord(shown)) {
    return Object.fromEntries(
      Object.entries(shown).map(([name, item]) => [name, asShown(parsed[name], item)]),
    );
  }
  if (parsed instanceof Date && typeof shown === 'string' && Date.parse(shown)) return new Date(shown);
  if (typeof parsed === 'bigint' || (typeof parsed === 'object' && parsed !== null)) throw new Error(CHANGED);
  return shown;
}

function describePolicyDenial(reason: string | undefined): string {
  return `This call was denied, and it did not run. ${reason ? `The reason: ${reason}` : 'Do not try it again.'}`;
}
