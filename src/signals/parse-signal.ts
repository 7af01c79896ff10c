import * as z from 'zod/mini';
import { requireShape } from '../values/check-shape.js';
import { SignalboxError } from '../values/error.js';
import { isRecord, toJson } from '../values/json.js';
import { type CheckedSignal, type RoutedSignal, signalLimits } from './signal.js';

const MAX_ADDRESSES = 256;

const line = z
  .string()
  .check(
    z.maxLength(signalLimits.line),
    z.regex(/\S/, 'must not be empty'),
    z.regex(/^[^\n\r\u2028\u2029]*$/, 'must be one line'),
  );
const address = z.union(
  [line, z.array(line).check(z.minLength(1), z.maxLength(MAX_ADDRESSES))],
  "must be a list of delegation ids, 'all' or 'coordinator'",
);
const evidence = z
  .array(z.string().check(z.maxLength(signalLimits.evidenceLength)))
  .check(z.maxLength(signalLimits.evidenceItems));

const shared = {
  type: z.string(),
  summary: line,
  topic: z.optional(line),
  to: z.optional(address),
  evidence: z.optional(evidence),
};

const schemas = new Map<unknown, z.ZodMiniType>(
  Object.entries({
    'signal.attention': { to: address },
    'signal.confidence': { level: z.enum(['high', 'medium', 'low', 'blocker']) },
    'signal.conflict': { evidence: evidence.check(z.minLength(1)), blocking: z.prefault(z.boolean(), true) },
    'signal.handoff': {
      output: z.optional(z.unknown()),
      confidence: z.optional(z.enum(['high', 'medium', 'low'])),
    },
    'signal.escalation': { reason: z.enum(['policy', 'unsafe', 'deadline', 'assumption']) },
    'signal.consensus': { topic: line, position: line },
  }).map(([type, own]) => [type, z.strictObject({ ...shared, ...own })]),
);

/** Returns a checked copy of a signal. Unknown fields are refused, including `id` and `from`. */
export function parseSignal(given: unknown): CheckedSignal {
  const type = isRecord(given) ? given.type : undefined;
  const schema = schemas.get(type);
  if (!schema) {
    const types = [...schemas.keys()].join(', ');
    throw new SignalboxError('invalid-signal', `A signal is an object whose type is one of ${types}.`);
  }
  const signal = requireShape(schema, given, String(type), 'invalid-signal') as CheckedSignal;
  if (signal.type === 'signal.handoff' && signal.output !== undefined) {
    signal.output = toJson(signal.output, 'output', 'output');
  }
  return signal;
}

/**
 * Adds `id` and `from`, which only the runtime may set. A handoff's output is removed, because recipients get it as
 * an input.
 */
export function stamp(signal: CheckedSignal, id: string, from: string): RoutedSignal {
  if (!('output' in signal)) return { id, from, ...signal };
  const { output: _output, ...rest } = signal;
  return { id, from, ...rest };
}
