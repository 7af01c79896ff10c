import * as z from 'zod/mini';
import { type ErrorCode, SignalboxError } from './error.js';
import { formatPath } from './json.js';

/** One problem with a value. Its message says how to fix the problem. */
interface Flaw {
  /** Such as `delegate[0].handoff.to`. Empty when the value as a whole is wrong. */
  path: string;
  message: string;
}

type Checked<T> = { value: T; flaws?: undefined } | { flaws: Flaw[] };

const MAX_FLAWS = 8;
const UNITS: Record<string, string> = { string: ' characters', array: ' items' };

/** Parses a value. A message about the value as a whole calls it `name`. */
export function checkShape<T>(schema: z.ZodMiniType<T>, value: unknown, name: string): Checked<T> {
  const parsed = z.safeParse(schema, value, { error: describeIssue });
  if (parsed.success) return { value: parsed.data };
  const flaws = parsed.error.issues.slice(0, MAX_FLAWS).map((issue) => {
    const path = formatPath(issue.path);
    return { path, message: `${path || name} ${issue.message}.` };
  });
  return { flaws };
}

/** Returns the parsed value, or throws an error that names each problem. */
export function requireShape<T>(schema: z.ZodMiniType<T>, value: unknown, name: string, code: ErrorCode): T {
  const checked = checkShape(schema, value, 'it');
  if (!checked.flaws) return checked.value;
  throw new SignalboxError(code, `Invalid ${name}: ${checked.flaws.map((flaw) => flaw.message).join(' ')}`);
}

function describeIssue(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type': {
      const expected = withArticle(issue.expected === 'record' ? 'object' : issue.expected);
      if (issue.input === undefined) return `is missing: give ${expected}`;
      return `must be ${expected}, not ${kindOf(issue.input)}`;
    }
    case 'too_small':
      if (issue.origin !== 'number') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `is past its limit of ${issue.maximum}${UNITS[issue.origin] ?? ''}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'unrecognized_keys':
      return `has no field named ${issue.keys.slice(0, MAX_FLAWS).join(', ')}`;
    default:
      return 'is not valid';
  }
}

function kindOf(value: unknown): string {
  if (value === null || typeof value === 'number') return String(value);
  return withArticle(Array.isArray(value) ? 'array' : typeof value);
}

function withArticle(kind: string): string {
  if (kind === 'int') return 'a whole number';
  return `${/^[aeiou]/.test(kind) ? 'an' : 'a'} ${kind}`;
}
