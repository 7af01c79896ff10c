import { createHash } from 'node:crypto';
import { SignalboxError } from '../../values/error.js';
import { clone } from '../../values/json.js';
import { parseStored } from './parse-stored.js';

/** About how many characters of JSON make a value large. */
const LARGE = 8192;

/** A value with `null` in place of each large child. `parts` gives each such child's name and key. */
export interface Part {
  value: unknown;
  parts: [name: string, key: string][];
}

/**
 * Takes the large values out of a batch. An output appears in an entry, in several events and in the outcome.
 * Each large value is stored as a part under the hash of its content, so a run stores it once, and no string
 * has to hold all the outputs of a run.
 */
export class PartWriter {
  readonly parts = new Map<string, Part>();
  readonly #keys = new Map<unknown, string>();

  /** The text of a column. A list without large items is plain JSON, as it was in format 1. */
  encode(list: unknown[]): string {
    return JSON.stringify(list.some(isLarge) ? this.#split(list) : list);
  }

  #split(whole: unknown): Part {
    if (typeof whole !== 'object' || whole === null) return { value: whole, parts: [] };
    const value = (Array.isArray(whole) ? [...whole] : { ...whole }) as Record<string, unknown>;
    const parts: Part['parts'] = [];
    for (const name of Object.keys(value)) {
      if (!isLarge(value[name])) continue;
      parts.push([name, this.#add(value[name])]);
      value[name] = null;
    }
    return { value, parts };
  }

  #add(whole: unknown): string {
    const known = this.#keys.get(whole);
    if (known) return known;
    const part = this.#split(whole);
    const key = createHash('sha256').update(JSON.stringify(part)).digest('base64url');
    this.#keys.set(whole, key);
    this.parts.set(key, part);
    return key;
  }
}

function isLarge(value: unknown): boolean {
  return roomAfter(value, LARGE) < 0;
}

/** Stops counting once there is no room, so a huge value costs no more than a large one. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 3;
  if (typeof value !== 'object' || value === null) return room - 5;
  let left = room - 2;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && left >= 0; index++) left = roomAfter(value[index], left);
    return left;
  }
  for (const name in value) {
    left = roomAfter((value as Record<string, unknown>)[name], left - name.length - 3);
    if (left < 0) break;
  }
  return left;
}

/** Reads those of a run's parts that have these keys. */
export type ReadParts = (keys: string[]) => Promise<{ key: string; part: string }[]>;

/** How many parts one query reads or writes. Each may be several megabytes. */
export const PARTS_PER_QUERY = 16;

/** The items of the columns that {@link PartWriter} encoded, with their large values back in place. */
export async function decodeLists<Item>(columns: string[], readParts: ReadParts): Promise<Item[]> {
  const lists = columns.map((column) => parseStored<Item[] | Part>(column));
  const found = new Map<string, Part>();
  const wanted = new Set(lists.flatMap((list) => (Array.isArray(list) ? [] : keysIn(list))));
  while (found.size < wanted.size) {
    const keys = [...wanted].slice(found.size, found.size + PARTS_PER_QUERY);
    const rows = await readParts(keys);
    if (rows.length < keys.length) {
      const message =
        'A large value of the run is missing. The run was just deleted, or the store is damaged.';
      throw new SignalboxError('store-failed', message);
    }
    for (const row of rows) {
      const part = parseStored<Part>(row.part);
      found.set(row.key, part);
      for (const key of keysIn(part)) wanted.add(key);
    }
  }

  const join = (part: Part): unknown => {
    const value = clone(part.value) as Record<string, unknown>;
    for (const [name, key] of part.parts) value[name] = join(found.get(key) as Part);
    return value;
  };
  return lists.flatMap((list) => (Array.isArray(list) ? list : (join(list) as Item[])));
}

function keysIn({ parts }: Part): string[] {
  return parts.map(([, key]) => key);
}
