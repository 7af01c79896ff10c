import type {
  ElicitRequestFormParams,
  ElicitResult,
  InputRequiredResult,
  McpServer,
  ServerContext,
} from '@modelcontextprotocol/server';
import * as z from 'zod/mini';
import type { Question } from '../../machines/outcome.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord, type Json } from '../../values/json.js';
import { loadSdk } from './load-sdk.js';
import { isYesOrNo, toForm } from './question-form.js';

/** What a person did with a form. */
export interface FormReply {
  action: ElicitResult['action'];
  content?: Record<string, unknown>;
}

/** Which form a reply belongs to. `round` counts the forms of one tool call. */
export interface FormKey {
  runId: string;
  questionId: string;
  round: number;
}

/**
 * How a client can be asked. In the 2025 protocol the server sends a `request` during the call. In the 2026 protocol
 * the call returns the form as its `result`, and the client repeats the call with the reply.
 */
export type AskingMode = 'request' | 'result';

const KEY_PREFIX = 'signalbox:';
const keySchema = z.tuple([z.string(), z.string(), z.int().check(z.gte(0))]);

export async function findAskingMode(
  server: McpServer,
  request: ServerContext,
): Promise<AskingMode | undefined> {
  const { CLIENT_CAPABILITIES_META_KEY } = await loadSdk();
  const envelope: Record<string, unknown> = request.mcpReq.envelope ?? {};
  const perRequest = envelope[CLIENT_CAPABILITIES_META_KEY];
  const capabilities = perRequest ?? server.server.getClientCapabilities();
  const elicitation = isRecord(capabilities) ? capabilities.elicitation : undefined;
  // A client that names no mode supports forms.
  if (!isRecord(elicitation) || (elicitation.url && !elicitation.form)) return undefined;
  return perRequest ? 'result' : 'request';
}

/** `problem` says why the last answer was refused. */
export function writeForm(
  question: Question,
  data: Json | undefined,
  problem?: string,
): ElicitRequestFormParams {
  const parts = [problem, question.text, JSON.stringify(data, null, 2)];
  return {
    mode: 'form',
    message: parts.filter(Boolean).join('\n\n'),
    requestedSchema: toForm(question).requestedSchema,
  };
}

/** The answer in a reply, or `undefined` if the person gave none. */
export function readAnswer(question: Question, { action, content = {} }: FormReply): Json | undefined {
  if (action === 'accept') return toForm(question).read(content);
  return action === 'decline' && isYesOrNo(question) ? false : undefined;
}

/**
 * The form's key names the run. `requestState` is not used for that, because the server's owner may verify it with a
 * key of their own. A changed key gains nothing: the scope and `mayAnswer` are checked on every call.
 */
export async function returnForm(
  { runId, questionId, round }: FormKey,
  form: ElicitRequestFormParams,
): Promise<InputRequiredResult> {
  const { inputRequired } = await loadSdk();
  const key = KEY_PREFIX + JSON.stringify([runId, questionId, round]);
  return inputRequired({ inputRequests: { [key]: inputRequired.elicit(form) } });
}

/** The reply to `returnForm`, if this call is a repeat that brings one. */
export async function findReturnedForm({
  mcpReq,
}: ServerContext): Promise<(FormKey & FormReply) | undefined> {
  const keys = [...Object.keys(mcpReq.inputResponses ?? {}), ...(mcpReq.droppedInputResponseKeys ?? [])];
  const key = keys.find((one) => one.startsWith(KEY_PREFIX));
  if (key === undefined) return undefined;
  const reply = (await loadSdk()).inputResponse(mcpReq.inputResponses, key);
  return { ...readKey(key), ...(reply.kind === 'elicit' ? reply : { action: 'cancel' }) };
}

function readKey(key: string): FormKey {
  try {
    const [runId, questionId, round] = keySchema.parse(JSON.parse(key.slice(KEY_PREFIX.length)));
    return { runId, questionId, round };
  } catch (cause) {
    throw new SignalboxError('invalid-answer', 'inputResponses has a key that this server did not send.', {
      cause,
    });
  }
}
