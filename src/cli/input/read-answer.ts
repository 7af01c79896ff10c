import type { Json } from '../../values/json.js';

/**
 * Parses an answer as JSON. It stays text if it is not JSON, or if it is a number that JSON would round, such as a
 * long id.
 */
export function readAnswer(text: string): Json {
  if (/^\s*-?\d+\s*$/.test(text) && !Number.isSafeInteger(Number(text))) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
