import type { JSONSchema7 } from 'ai';
import { objectOf, text } from './portable-schema.js';

export const READ_TOOL = 'read_more';

/** Offered only once something has been cut, so most loops never pay for its description. */
export const readTool: { description: string; schema: JSONSchema7 } = {
  description:
    'Reads a tool result or an input that was cut, from a character offset. It runs no tool again.',
  schema: objectOf({ id: text, offset: { type: 'integer' } }),
};

/** A text that the model can ask for by its id. It is shown from `offset` on. */
export interface Readable {
  id: string;
  text: string;
  offset: number;
}

/** At most `maxChars` of the text, and a mark that says how to read the rest. */
export function toPage({ id, text, offset }: Readable, maxChars: number, toolName: string): string {
  const rest = text.slice(offset, offset + maxChars + 1).replace(/^[\udc00-\udfff]/, '');
  if (text.length - offset <= maxChars) return rest;
  // Half a surrogate pair would get the request refused.
  const page = text.slice(offset, offset + maxChars).replace(/[\ud800-\udbff]$/, '');
  const end = offset + page.length;
  const call = `${toolName} ${JSON.stringify({ id, offset: end })}`;
  const mark = `[cut: ${text.length - end} of ${text.length} characters. To read on, call ${call}]`;
  return page ? `${page.replace(/^[\udc00-\udfff]/, '')}\n${mark}` : mark;
}
