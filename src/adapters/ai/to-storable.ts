import type { Json } from '../../values/json.js';
import { MAX_JSON_DEPTH } from '../../values/limits.js';

/** Leaves room for the records that enclose the value. */
const MAX_DEPTH = MAX_JSON_DEPTH - 8;
/** Objects that share their children can have more paths than could ever be stored. */
const MAX_VALUES = 1_000_000;

const describeBytes = (bytes: Uint8Array) => `[${bytes.length} bytes]`;

export const toBase64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');

/**
 * The nearest JSON to any value. Unlike `toJson`, it never refuses: a tool has already done its work when its
 * result turns out to hold a `BigInt`, a `Map` or a cycle.
 */
export function toStorable(value: unknown, writeBytes = describeBytes): Json {
  const ancestors: object[] = [];
  let count = 0;

  const copyObject = (source: object): Json => {
    if (source instanceof ArrayBuffer) return writeBytes(new Uint8Array(source));
    if (source instanceof Uint8Array) return writeBytes(source);
    if ('toJSON' in source && typeof source.toJSON === 'function') return copy(source.toJSON());
    if (source instanceof RegExp) return String(source);
    if (Symbol.iterator in source) return Array.from(limit(source as Iterable<unknown>), copy);
    const fields =
      source instanceof Error ? { ...source, name: source.name, message: source.message } : source;
    const entries = Object.entries(fields).filter(
      ([, item]) => item !== undefined && typeof item !== 'function',
    );
    return Object.fromEntries(entries.map(([key, item]) => [key, copy(item)]));
  };

  function* limit(items: Iterable<unknown>) {
    for (const item of items) {
      yield item;
      if (count > MAX_VALUES) return;
    }
  }

  const copy = (item: unknown): Json => {
    if (++count > MAX_VALUES) return '[cut]';
    if (item === undefined || item === null || typeof item === 'function') return null;
    if (typeof item === 'string' || typeof item === 'boolean') return item;
    if (typeof item === 'number' && Number.isFinite(item)) return item;
    if (typeof item !== 'object') return String(item);
    if (ancestors.includes(item)) return '[circular]';
    if (ancestors.length >= MAX_DEPTH) return '[nested too deeply]';
    ancestors.push(item);
    try {
      return copyObject(item);
    } catch {
      // A getter or a `toJSON` method threw.
      return '[unreadable]';
    } finally {
      ancestors.pop();
    }
  };

  return copy(value);
}
