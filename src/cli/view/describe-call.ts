import type { TracedCall } from '../../runtime/read-calls.js';
import { isRecord, type Json } from '../../values/json.js';
import { describeValue } from './describe-value.js';
import { dotted, formatTime, formatUsage, indent, line, paint } from './style.js';

/** A model call, tool call or step, with what went in and what came out. */
export function describeCall(call: TracedCall, createdAt: number): string[] {
  const { kind, name, path, caller, input, output, error, unfinished, usage, startedAt, endedAt } = call;
  const who = [...path, ...(caller === 'execute' ? [] : [caller])].join(' > ');
  const facts = dotted(
    unfinished && 'unfinished',
    endedAt !== undefined && formatTime(endedAt - startedAt),
    formatUsage(usage),
  );
  const part = (label: string, value: Json | undefined) =>
    value === undefined ? [] : [paint.dim(label), ...indent(describeValue(value))];
  const time = paint.dim(formatTime(startedAt - createdAt).padStart(6));
  return [
    `${time} ${paint.bold(line(who))} ${paint.cyan(kind)} ${line(name)}  ${paint.dim(facts)}`.trimEnd(),
    ...indent(
      [...part('in', toReadable(input)), ...part(error === undefined ? 'out' : 'error', error ?? output)],
      7,
    ),
  ];
}

/** A prompt reads better with each message under its role. */
function toReadable(input: Json | undefined): Json | undefined {
  if (!isRecord(input) || !Array.isArray(input.messages)) return input;
  const messages = input.messages.map((message) =>
    isRecord(message) && typeof message.text === 'string'
      ? { [String(message.role)]: message.text }
      : message,
  );
  return { ...input, messages };
}
