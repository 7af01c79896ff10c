import { SignalboxError } from './error.js';
import { MAX_JSON_DEPTH, pastSizeLimit, type SizeLimit, sizeLimits } from './limits.js';

/** A value that JSON keeps as it is. */
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** A larger value is measured before it is copied. The copy of a value past its limit could fill the heap. */
const COPIED_UNMEASURED = sizeLimits.output;

/**
 * Checks a user's value as it enters a run, and returns a copy as JSON would give it back.
 * The check stops at the first byte past the limit, so a huge value is refused quickly.
 */
export function toJson(value: unknown, name: string, limit: SizeLimit): Json {
  const { json, bytes } = copyJson(value, name, limit, COPIED_UNMEASURED);
  return bytes <= COPIED_UNMEASURED ? json : copyJson(value, name, limit, Infinity).json;
}

/** Checks and measures all of a value. The copy is complete only if the value has at most `keptBytes`. */
function copyJson(value: unknown, name: string, limit: SizeLimit, keptBytes: number) {
  const maxBytes = sizeLimits[limit];
  const ancestors: object[] = [];
  const path: (string | number)[] = [];
  let bytes = 0;

  const refuse = (what: string) =>
    new SignalboxError('invalid-json', `${formatPath([name, ...path])} is ${what}, which JSON cannot hold.`);

  const count = (more: number) => {
    bytes += more;
    if (bytes > maxBytes) throw pastSizeLimit(name, limit);
  };

  const copyAt = (key: string | number, child: unknown) => {
    path.push(key);
    const copied = copy(child);
    path.pop();
    return copied;
  };

  const copyArray = (source: unknown[]): Json => {
    const target: Json[] = [];
    for (let index = 0; index < source.length; index++) {
      const copied = copyAt(index, source[index]);
      if (bytes <= keptBytes) target.push(copied);
    }
    return target;
  };

  const copyObject = (source: object): Json => {
    if (Array.isArray(source)) return copyArray(source);
    const kind = Object.prototype.toString.call(source).slice(8, -1);
    if (kind !== 'Object') throw refuse(`${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`);
    const target: Record<string, Json> = {};
    for (const key of Object.keys(source)) {
      const child = (source as Record<string, unknown>)[key];
      if (child === undefined) continue;
      count(utf8Length(key) + 3);
      const copied = copyAt(key, child);
      if (bytes <= keptBytes) setOwn(target, key, copied);
    }
    return target;
  };

  const copy = (given: unknown): Json => {
    const item = hasToJson(given) ? given.toJSON() : given;
    if (typeof item === 'string') {
      count(item.length > maxBytes ? item.length : utf8Length(item) + (path.length > 0 ? 3 : 0));
      return item;
    }
    if (typeof item === 'number') {
      if (!Number.isFinite(item)) throw refuse(String(item));
      count(String(item).length + 1);
      return item === 0 ? 0 : item;
    }
    if (item === undefined || item === null || typeof item === 'boolean') {
      count(5);
      return item ?? null;
    }
    if (typeof item !== 'object') throw refuse(typeof item === 'bigint' ? 'a BigInt' : `a ${typeof item}`);
    if (ancestors.includes(item)) throw refuse('a cycle');
    if (ancestors.push(item) > MAX_JSON_DEPTH) {
      throw new SignalboxError(
        'limit-exceeded',
        `${name} is past the JSON nesting limit of ${MAX_JSON_DEPTH}.`,
      );
    }
    count(2);
    const copied = copyObject(item);
    ancestors.pop();
    return copied;
  };

  const json = copy(value);
  return { json, bytes };
}

/** Copies trusted plain data as it leaves a run, so that the receiver can change it without affecting the run. */
export function clone<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  const target = { ...value } as Record<string, unknown>;
  for (const key in target) {
    const child = target[key];
    if (child === undefined) delete target[key];
    else if (typeof child === 'object') target[key] = clone(child);
  }
  return target as T;
}

/** The same text for equal values, whatever the order of their keys. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `['delegate', 0, 'handoff']` as `delegate[0].handoff`. */
export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

/**
 * An invalid Date and a Buffer have `toJSON`, but JSON would not give them back. They return false here, and are
 * then refused.
 */
function hasToJson(value: unknown): value is { toJSON(): unknown } {
  if (!isRecord(value) || typeof value.toJSON !== 'function' || ArrayBuffer.isView(value)) return false;
  return !(value instanceof Date && Number.isNaN(value.getTime()));
}

function setOwn(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

const BEYOND_ASCII = /[\u0080-\uffff]/;

function utf8Length(text: string): number {
  if (!BEYOND_ASCII.test(text)) return text.length;
  let bytes = text.length;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit > 0x7f) bytes += unit > 0x7ff && (unit < 0xd800 || unit > 0xdfff) ? 2 : 1;
  }
  return bytes;
}
