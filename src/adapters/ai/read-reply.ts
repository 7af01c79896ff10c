import type { AssistantModelMessage, ToolApprovalRequest, ToolCallPart } from 'ai';
import type { Action } from '../../machines/outcome.js';
import { cutValue } from '../../runtime/core/cut-value.js';
import { clip } from '../../values/clip.js';
import { fingerprint } from '../../values/json.js';
import type { Reply } from './call-model.js';
import { quote } from './quote-data.js';
import { toBase64, toStorable } from './to-storable.js';
import { MAX_STORED_BYTES, storedSize, textOf, toActionOutput } from './tool-output.js';
import { dropReasoning } from './unwrap-reply.js';

type Part = Exclude<AssistantModelMessage['content'], string>[number];

/** A call that the provider will run once it is approved. */
export type ProviderRequest = ToolApprovalRequest & { call: ToolCallPart };

const MAX_SOURCES = 100;
const MAX_BULKY_CHARS = 20_000;

function partsOf({ message }: Reply): Part[] {
  return Array.isArray(message?.content) ? message.content : [];
}

/** The calls that are ours to run. */
export function callsOf(reply: Reply): ToolCallPart[] {
  return partsOf(reply).filter(
    (part): part is ToolCallPart => part.type === 'tool-call' && !part.providerExecuted,
  );
}

export function providerRequestsOf(reply: Reply): ProviderRequest[] {
  const calls = providerCallsOf(reply);
  return partsOf(reply).flatMap((part) => {
    if (part.type !== 'tool-approval-request') return [];
    const call = calls.find(({ toolCallId }) => toolCallId === part.toolCallId);
    return call ? [{ ...part, call }] : [];
  });
}

export function isAnswer(reply: Reply): boolean {
  return !reply.paused && callsOf(reply).length === 0 && providerRequestsOf(reply).length === 0;
}

/** The text without the narration that a model writes before it uses one of the provider's own tools. */
export function answerOf(reply: Reply): string {
  const parts = partsOf(reply);
  const isNarration = (part: Part) =>
    part.type === 'tool-call' ||
    part.type === 'tool-result' ||
    (part.type === 'text' &&
      Object.values(part.providerOptions ?? {}).some(({ phase }) => phase === 'commentary'));
  const end = parts.findLastIndex((part) => part.type === 'text' && part.text.trim() && !isNarration(part));
  const start = parts.slice(0, end + 1).findLastIndex(isNarration);
  if (start < 0) return reply.text;
  const texts = parts.slice(start + 1, end + 1).map((part) => (part.type === 'text' ? part.text : ''));
  return dropReasoning(texts.join(''));
}

/** The same for a call when it is approved and when the provider has run it, so the two make one action. */
export function providerActionKey(turn: number, calls: ToolCallPart[], index: number): string {
  const prints = calls.map(({ toolName, input }) => clip(fingerprint([toolName, input]), 200));
  const repeats = prints.slice(0, index).filter((print) => print === prints[index]).length;
  return `provider:${turn}:${prints[index]}:${repeats}`;
}

export function toAction({ toolName, input }: ToolCallPart): Action {
  return { name: toolName, input: cutValue(toStorable(input)) };
}

/** What the provider did while it wrote the reply, by key: the calls of its own tools, and the sources it used. */
export function providerActionsOf(reply: Reply, turn: number): [string, Action][] {
  const waiting = providerRequestsOf(reply).map(({ call }) => call);
  const calls = providerCallsOf(reply).filter((call) => !waiting.includes(call));
  const actions = calls.map((call, index): [string, Action] => {
    const result = partsOf(reply).find(
      (part) => part.type === 'tool-result' && part.toolCallId === call.toolCallId,
    );
    const output = result?.type === 'tool-result' && {
      output: cutValue(toStorable(toActionOutput(result.output))),
    };
    return [providerActionKey(turn, calls, index), { ...toAction(call), ...output }];
  });

  const sources = new Map(reply.sources?.map((source) => [source.url ?? source.title, source]));
  const output = [...sources.values()].slice(0, MAX_SOURCES).map(({ url, title }) => ({
    ...(url && { url: clip(url, 2000) }),
    ...(title && { title: clip(title, 200) }),
  }));
  return output.length > 0 ? [...actions, [`sources:${turn}`, { name: 'sources', output }]] : actions;
}

/** What to store of a reply. An answer's message is never sent back, and any other loses only what is too large. */
export function toStoredReply(reply: Reply): Reply {
  const { text, cutOff, paused } = reply;
  if (isAnswer(reply)) return { text, cutOff, paused };
  const message = reply.message && (toStorable(reply.message, toBase64) as unknown as AssistantModelMessage);
  const stored = { text, cutOff, paused, message };
  if (!message || storedSize(stored) <= MAX_STORED_BYTES) return stored;
  return { ...stored, message: { ...message, content: withoutBulk(partsOf(stored)) } };
}

function providerCallsOf(reply: Reply): ToolCallPart[] {
  return partsOf(reply).filter(
    (part): part is ToolCallPart => part.type === 'tool-call' && !!part.providerExecuted,
  );
}

/** A provider checks the form of its own tools' results, so a shortened one becomes text and loses its call. */
function withoutBulk(parts: Part[]): Part[] {
  const bulky = parts.filter((part) => part.type !== 'tool-call' && storedSize(part) > MAX_BULKY_CHARS);
  const ids = bulky.flatMap((part) => (part.type === 'tool-result' ? [part.toolCallId] : []));
  return parts.flatMap((part): Part[] => {
    if (part.type === 'tool-call')
      return part.providerExecuted && ids.includes(part.toolCallId) ? [] : [part];
    if (!bulky.includes(part)) return [part];
    if ('mediaType' in part) return [{ type: 'text', text: '[A file here was too large to keep.]' }];
    if (part.type !== 'tool-result') return [part];
    const quotation = { source: { tool: part.toolName }, value: textOf(part.output) };
    return [{ type: 'text', text: quote(quotation, MAX_BULKY_CHARS) }];
  });
}
