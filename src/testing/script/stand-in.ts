import { isRecord } from '../../values/json.js';

/** What a scripted specialist returns when nothing is known of its output. */
export const MADE_UP = 'A scripted output.';
/** Takes the place of `MADE_UP` where two outputs must differ. */
export const OTHER_MADE_UP = 'Another scripted output.';

const reads = { id: 0, data: 0 };

/** Rises whenever made-up data is read, which tells whether a function that threw had any in hand. */
export const madeUpReads = () => ({ ...reads });

export function noteRead(kind: keyof typeof reads = 'data'): void {
  reads[kind]++;
}

/**
 * Stands for a value of unknown shape. Any property, call or loop works on it, so a real function fails for
 * what is missing from a run, such as the output of a failed result, and not for what the kit could not know.
 */
export const standIn = createStandIn(MADE_UP);
export const otherStandIn = createStandIn(OTHER_MADE_UP);

function createStandIn(text: string): unknown {
  const proxy: unknown = new Proxy(() => {}, {
    get(_target, key) {
      noteRead();
      if (key === 'then') return undefined;
      if (key === Symbol.iterator) return () => [].values();
      if (key === Symbol.toPrimitive) return (hint: string) => (hint === 'number' ? 0 : text);
      return key === 'toJSON' ? () => text : proxy;
    },
    apply: () => proxy,
  });
  return proxy;
}

/** A copy of `value` with each `from` in its arrays and plain objects replaced. */
export function swap(value: unknown, from: unknown, to: unknown, parents: unknown[] = []): unknown {
  if (value === from) return to;
  if (parents.includes(value)) return value;
  const inner = (item: unknown) => swap(item, from, to, [...parents, value]);
  if (Array.isArray(value)) return value.map(inner);
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}
