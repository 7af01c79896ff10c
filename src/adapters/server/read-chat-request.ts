import * as z from 'zod/mini';
import { aName } from '../../runtime/run-options.js';
import { SignalboxError } from '../../values/error.js';
import { type FileValue, isFile } from '../../values/file.js';
import { isRecord } from '../../values/json.js';
import { readPart } from './read-request.js';

/** What the user wrote and attached. */
export interface UserMessage {
  kind: 'new' | 'edited' | 'regenerated';
  id: string | undefined;
  text: string;
  files: Record<string, FileValue>;
}

/** What the client shows of a reply that a stream continues. */
export interface Shown {
  text: string;
  toolCallIds: string[];
}

/** A person's answers to the approvals in one reply. */
export interface ApprovalMessage {
  kind: 'approvals';
  runId: string;
  answers: { questionId: string; approved: boolean; reason?: string }[];
  shown: Shown;
}

type Part = Record<string, unknown>;

const MAX_PARTS = 1000;
const BASE64_URL = /^data:[^,]{0,512};base64,/i;

/** Not strict, because an app may add fields of its own to the transport's body. */
const requestSchema = z.object({
  id: aName,
  messages: z.array(z.unknown()).check(z.minLength(1)),
  trigger: z.optional(z.enum(['submit-message', 'regenerate-message'])),
  messageId: z.nullish(z.string()),
});
const messageSchema = z.object({
  id: z.optional(z.string()),
  role: z.enum(['user', 'assistant']),
  parts: z.array(z.looseObject({ type: z.string() })).check(z.maxLength(MAX_PARTS)),
});
const textSchema = z.object({ text: z.string() });
const fileSchema = z.object({
  url: z.string().check(z.regex(BASE64_URL, 'must be a data: URL in base64, because no URL is fetched')),
  mediaType: z.string(),
  filename: z.optional(z.string().check(z.maxLength(256))),
});
const approvalSchema = z.object({
  id: z.string().check(z.maxLength(512), z.regex(/^.+:[^:]+$/s, 'is not the id of an approval')),
  approved: z.boolean(),
  reason: z.optional(z.string()),
});

/** Question ids repeat between runs, and a chat shows many runs. */
export const qualifyQuestion = (runId: string, questionId: string): string => `${runId}:${questionId}`;

/** Reads one message. The earlier ones are the client's word, so the history comes from the store. */
export function readChatRequest(sent: unknown): { thread: string; message: UserMessage | ApprovalMessage } {
  const { id: thread, messages, trigger, messageId } = readPart(requestSchema, sent);
  const regenerates = trigger === 'regenerate-message';
  // The user may approve something in an older reply. The client then names that reply.
  const named = messages.find((one) => isRecord(one) && one.role === 'assistant' && one.id === messageId);
  const newest = (messageId && !regenerates && named) || messages.at(-1);
  const { id, role, parts } = readPart(messageSchema, newest, 'message');
  if (role === 'assistant') return { thread, message: readApprovals(parts) };

  const files = readFiles(parts);
  const text = readText(parts, '\n\n');
  if (!text.trim() && Object.keys(files).length === 0) throw invalid('The message has no text and no file.');
  const kind = regenerates ? 'regenerated' : messageId ? 'edited' : 'new';
  return { thread, message: { kind, id, text, files } };
}

function readText(parts: Part[], separator: string): string {
  const texts = parts.filter(({ type }) => type === 'text');
  return texts.map((part) => readPart(textSchema, part, 'text part').text).join(separator);
}

function readFiles(parts: Part[]): Record<string, FileValue> {
  const files = new Map<string, FileValue>();
  for (const part of parts.filter(({ type }) => type === 'file')) {
    const { url, mediaType, filename } = readPart(fileSchema, part, 'file part');
    const value = {
      type: 'file',
      // A browser gives no type for a file that it does not know.
      mediaType: mediaType || 'application/octet-stream',
      ...(filename && { filename }),
      data: url.replace(BASE64_URL, ''),
    };
    if (!isFile(value)) throw invalid('A file part needs a valid media type, and data in base64.');
    const wanted = filename && filename !== '__proto__' ? filename : 'file';
    let name = wanted;
    for (let copy = 2; files.has(name); copy++) name = `${wanted} (${copy})`;
    files.set(name, value);
  }
  return Object.fromEntries(files);
}

function readApprovals(parts: Part[]): ApprovalMessage {
  const answers = parts
    .filter(({ state }) => state === 'approval-responded')
    .map((part) => {
      const { id, ...answer } = readPart(approvalSchema, part.approval, 'approval');
      const colon = id.lastIndexOf(':');
      return { runId: id.slice(0, colon), questionId: id.slice(colon + 1), ...answer };
    });
  const runId = answers[0]?.runId;
  if (!runId) throw invalid('The newest message must be from the user, or must answer an approval.');
  if (answers.some((answer) => answer.runId !== runId))
    throw invalid('The approvals in one message must belong to one turn.');
  const toolCallIds = parts.flatMap(({ toolCallId }) => (typeof toolCallId === 'string' ? [toolCallId] : []));
  // A text part has metadata only if it was discarded.
  const text = readText(
    parts.filter(({ providerMetadata }) => !providerMetadata),
    '',
  );
  return { kind: 'approvals', runId, answers, shown: { text, toolCallIds } };
}

const invalid = (message: string) => new SignalboxError('invalid-request', message);
