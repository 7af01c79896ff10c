import { createHash } from 'node:crypto';
import type { RunKey } from '../../recall/knowledge.js';
import type { PayloadRepository } from '../../runtime/store/store.js';
import { SignalboxError } from '../../values/error.js';

const LONG_STRING_BYTES = 64 * 1024;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Stores JSON text with its run, in parts named by their content. Returns their keys. */
export async function putJson(payloads: PayloadRepository, run: RunKey, json: Uint8Array): Promise<string[]> {
  const keys: string[] = [];
  for (const part of cutAtLongStrings(json)) {
    const key = createHash('sha256').update(part).digest('base64url');
    await payloads.put(run, key, part);
    keys.push(key);
  }
  return keys;
}

export async function getJson(payloads: PayloadRepository, run: RunKey, keys: string[]): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for (const key of keys) {
    const part = await payloads.get(run, key);
    if (!part) {
      throw new SignalboxError(
        'missing-payload',
        `The store lacks a value of the run "${run.runId}". A client and its workers must share one store.`,
        { retryable: false },
      );
    }
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** A long string is a part of its own, so a document that goes to forty specialists is stored once. */
function* cutAtLongStrings(json: Uint8Array): Generator<Uint8Array> {
  let cut = 0;
  for (let start = json.indexOf(QUOTE); start >= 0; ) {
    let end = start + 1;
    while (end < json.length && json[end] !== QUOTE) end += json[end] === BACKSLASH ? 2 : 1;
    if (end - start >= LONG_STRING_BYTES) {
      yield json.subarray(cut, start);
      yield json.subarray(start, end);
      cut = end;
    }
    start = json.indexOf(QUOTE, end + 1);
  }
  yield json.subarray(cut);
}
