import type { ToolResultPart } from 'ai';
import { toReason } from '../../values/error.js';
import { abbreviateFile, isFile } from '../../values/file.js';
import { isRecord, type Json } from '../../values/json.js';
import { sizeLimits } from '../../values/limits.js';
import { toBase64, toStorable } from './to-storable.js';

/** A tool's result in the form that a model is given. */
export type ToolOutput = ToolResultPart['output'];
export type ContentPart = Extract<ToolOutput, { type: 'content' }>['value'][number];

/** A step's record has a size limit. The rest of it is for the fields around the value. */
export const MAX_STORED_BYTES = sizeLimits.output - 256 * 1024;

const OUTPUT_TYPES = ['text', 'json', 'error-text', 'error-json', 'execution-denied', 'content'];

export const storedSize = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

export function toErrorOutput(error: unknown): ToolOutput {
  return { type: 'error-text', value: toReason(error, 'tool-failed').message };
}

/** What to store of a tool's result. `shaped` is what its `toModelOutput` made of it, if anything. */
export function toStoredOutput(result: unknown, shaped: unknown): ToolOutput {
  const output = isOutput(shaped) ? copyOutput(shaped) : toDefaultOutput(result);
  if (storedSize(output) <= MAX_STORED_BYTES) return output;

  const files = filesOf(output).length;
  const whole = textOf(output);
  const kept = Buffer.from(whole).subarray(0, MAX_STORED_BYTES).toString();
  const loss = kept.length < whole.length ? 'the end of the result is' : `its ${files} files are`;
  return { type: 'text', value: `[The tool ran, but ${loss} too large to keep.]\n${kept}` };
}

/** Version 7 of the SDK needs a `URL` object where the record has a string. */
export function fromStoredOutput(output: ToolOutput): ToolOutput {
  if (output.type !== 'content') return output;
  const value = output.value.map((part) => {
    const data: unknown = 'data' in part && part.data;
    if (!isRecord(data) || typeof data.url !== 'string' || !URL.canParse(data.url)) return part;
    return { ...part, data: { ...data, url: new URL(data.url) } } as unknown as ContentPart;
  });
  return { ...output, value };
}

/** All the text of an output, without its files. */
export function textOf(output: ToolOutput): string {
  if (output.type === 'execution-denied') return output.reason ?? 'Denied.';
  if (output.type === 'content') {
    return output.value.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
  }
  return typeof output.value === 'string' ? output.value : JSON.stringify(output.value ?? null);
}

export function filesOf(output: ToolOutput): ContentPart[] {
  return output.type === 'content' ? output.value.filter((part) => part.type !== 'text') : [];
}

/** An output as a result's `actions` show it. */
export function toActionOutput(output: ToolOutput): Json {
  if (output.type === 'json') return output.value as Json;
  return output.type.startsWith('error') ? { error: textOf(output) } : textOf(output);
}

function isOutput(value: unknown): value is ToolOutput {
  if (!isRecord(value) || !OUTPUT_TYPES.includes(String(value.type))) return false;
  if (value.type === 'content') return Array.isArray(value.value) && value.value.every(isRecord);
  return !String(value.type).endsWith('text') || typeof value.value === 'string';
}

function copyOutput(output: ToolOutput): ToolOutput {
  return toStorable(output, output.type === 'content' ? toBase64 : undefined) as ToolOutput;
}

function toDefaultOutput(result: unknown): ToolOutput {
  if (typeof result === 'string') return { type: 'text', value: result };
  const value = toStorable(result);
  if (!isFile(value)) return { type: 'json', value };
  const { type: _type, ...file } = value;
  const type = file.mediaType.startsWith('image/') ? 'image-data' : 'file-data';
  const text = String(abbreviateFile('', value));
  return {
    type: 'content',
    value: [
      { type: 'text', text },
      { type, ...file },
    ],
  };
}
