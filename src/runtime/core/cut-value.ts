import { clip } from '../../values/clip.js';
import type { Json } from '../../values/json.js';

const MAX_LENGTH = 1000;

/** A value for an action. A long one becomes the start of its text, with the cut marked. */
export function cutValue(value: Json): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > MAX_LENGTH ? clip(text, MAX_LENGTH) : value;
}
