import { clip } from '../../values/clip.js';
import type { Json } from '../../values/json.js';

const MAX_ACTION_LENGTH = 1000;

/** A value for an action or a trace. A long one becomes the start of its text, with the cut marked. */
export function cutValue(value: Json, maxLength = MAX_ACTION_LENGTH): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > maxLength ? clip(text, maxLength) : value;
}
