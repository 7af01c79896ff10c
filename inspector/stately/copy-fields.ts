import { ROUTES } from '../../src/routes/route.js';
import { clip } from '../../src/values/clip.js';
import { abbreviateFile } from '../../src/values/file.js';

const CONFIDENCE = ['high', 'medium', 'low', 'blocker'];

/** Fields whose values come from a fixed list, so they cannot hold text that a person or a model wrote. */
const VOCABULARY: Record<string, readonly unknown[]> = {
  route: ROUTES,
  level: CONFIDENCE,
  confidence: CONFIDENCE,
  reason: ['policy', 'unsafe', 'deadline', 'assumption'],
  blocking: [true, false],
};

/** Copies the fields that may be sent when payloads are off. */
export function copyVocabulary(value: object): object {
  return Object.fromEntries(
    Object.entries(value).filter(
      ([key, field]) => Object.hasOwn(VOCABULARY, key) && VOCABULARY[key]?.includes(field),
    ),
  );
}

const MAX_CHARACTERS = 4000;
const MAX_ITEMS = 100;
const MAX_DEPTH = 12;

/** A bounded copy of plain data, without any `context`. An instance of a class, such as a client, is only named. */
export function copyPayload(given: unknown, holders: unknown[] = []): unknown {
  const value = abbreviateFile('', given);
  if (typeof value === 'string') return clip(value, MAX_CHARACTERS);
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return typeof value === 'function' ? undefined : value;
  if (holders.length >= MAX_DEPTH || holders.includes(value)) return '…';
  if (value instanceof Error) return { message: clip(value.message, MAX_CHARACTERS) };

  const copy = (field: unknown) => copyPayload(field, [...holders, value]);
  if (Array.isArray(value)) return value.slice(0, MAX_ITEMS).map(copy);
  const prototype = Object.getPrototypeOf(value);
  if (prototype && prototype !== Object.prototype) return `[${prototype.constructor?.name}]`;
  const fields = Object.entries(value).filter(([key]) => key !== 'context');
  return Object.fromEntries(fields.slice(0, MAX_ITEMS).map(([key, field]) => [key, copy(field)]));
}
