import type { ToolCallPart } from 'ai';
import type { Signal } from '../../signals/signal.js';
import { isRecord } from '../../values/json.js';
import { choiceOf, listOf, objectOf, text, withoutBlanks } from './portable-schema.js';

export const SIGNAL_TOOL = 'send_signal';

/** What each type takes besides the fields that all have. */
const ownFields: Record<Signal['type'], string[]> = {
  'signal.attention': [],
  'signal.confidence': ['level'],
  'signal.conflict': ['blocking'],
  'signal.handoff': ['output'],
  'signal.escalation': ['reason'],
  'signal.consensus': ['position'],
};

/** One flat tool for all six: a union is not portable, and six tools would cost six times the tokens. */
export const signalTool = {
  description: `Signal your team, only when someone must act. Leave unused fields empty. summary: one short line. to: delegation ids, besides the coordinator.
attention: a fact that changes the work of those in "to".
confidence: "level" low asks for another pass; blocker means you cannot go on.
conflict: "evidence" against what the team assumes; "blocking" if it must be settled.
handoff: an early "output" for those who wait on you.
escalation: stops the whole team, for a "reason".
consensus: your "position" on a "topic".`,
  schema: objectOf({
    type: choiceOf(Object.keys(ownFields)),
    summary: text,
    to: listOf(text),
    topic: text,
    evidence: listOf(text),
    level: choiceOf(['none', 'high', 'medium', 'low', 'blocker']),
    reason: choiceOf(['none', 'policy', 'unsafe', 'deadline', 'assumption']),
    position: text,
    blocking: { type: 'boolean' },
    output: text,
  }),
};

/**
 * What a model sees until it first calls the tool. Most specialists never signal, and the whole tool would be
 * most of what they are sent.
 */
export const shortSignalTool = {
  description: 'Signal your team, only when someone must act.',
  schema: objectOf({ type: choiceOf(Object.keys(ownFields).map((type) => type.replace('signal.', ''))) }),
};

/** Whether a call is one of the short tool, which has too few fields to be sent. */
export function isShortSignal({ toolName, input }: ToolCallPart): boolean {
  return toolName === SIGNAL_TOOL && isRecord(input) && Object.keys(input).every((field) => field === 'type');
}

/** Keeps the filled fields that belong to the type. `send` does the checking, and the model hears its complaint. */
export function toSignal(input: unknown, readOutput: (output: unknown) => unknown): Signal {
  const given = isRecord(input) ? withoutBlanks(input) : {};
  const type = `signal.${String(given.type).replace(/^signal\./, '')}` as Signal['type'];
  const signal: Record<string, unknown> = { type };
  for (const field of ['summary', 'to', 'topic', 'evidence', ...(ownFields[type] ?? [])]) {
    if (field in given) signal[field] = field === 'output' ? readOutput(given.output) : given[field];
  }
  if (Array.isArray(signal.to) && signal.to.length === 1) signal.to = signal.to[0];
  return signal as unknown as Signal;
}

/** After one of these the runtime stops the sender, so nothing else that the model asked for may start. */
export function endsWork(signal: Signal): boolean {
  return (
    signal.type === 'signal.escalation' || (signal.type === 'signal.confidence' && signal.level === 'blocker')
  );
}
