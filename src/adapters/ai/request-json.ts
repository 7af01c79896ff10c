import type { JSONSchema7 } from 'ai';
import { SignalboxError, toReason } from '../../values/error.js';
import { describeIssues, type StandardSchema } from '../../values/standard-schema.js';
import { callModel, type Reply } from './call-model.js';
import { cutOffError } from './describe-failure.js';
import { modelStep } from './model-step.js';
import { toPortable } from './portable-schema.js';
import { paragraphs, quote } from './quote-data.js';
import type { Caller } from './send-request.js';
import { toJsonSchema } from './to-json-schema.js';
import { findJson } from './unwrap-reply.js';
import { warn } from './warn.js';

/** What a reply must be: a plain schema for the model, and the strict one that judges it here. */
export interface Format<Value> {
  strict: StandardSchema<Value>;
  /** Absent when the strict one has no JSON Schema. */
  plain?: JSONSchema7;
  restore(value: unknown): unknown;
}

interface JsonRequest<Value> {
  purpose: string;
  system: string;
  prompt: string;
  format: Format<Value>;
  /** A reply already had, which counts as the first try. */
  first?: Reply;
}

/** `json` is the value as the model gave it, before the strict schema's defaults and transforms. */
type Reading<Value> = { value: Value; json: unknown; fault?: undefined } | { fault: string };

const MAX_TRIES = 3;
const MAX_DRAFT_CHARS = 16_000;

const formats = new WeakMap<StandardSchema, Promise<Format<unknown>>>();

/** Each schema is converted once, so a warning about it is given once too. */
export function toFormat<Value>(strict: StandardSchema<Value>): Promise<Format<Value>> {
  const format = formats.get(strict) ?? createFormat(strict);
  formats.set(strict, format);
  return format as Promise<Format<Value>>;
}

async function createFormat(strict: StandardSchema): Promise<Format<unknown>> {
  try {
    const { schema, restore } = toPortable(await toJsonSchema(strict));
    return { strict, plain: schema, restore };
  } catch (error) {
    if (error instanceof SignalboxError) throw error;
    const cause = toReason(error, 'invalid-options').message;
    warn(
      `An outputSchema has no JSON Schema, so the model learns its fields only from validation errors. Describe them in "instructions". ${cause}`,
    );
    return { strict, restore: (value) => value };
  }
}

/** Servers that ignore a response format still read the prompt. */
export function describeFormat({ plain }: Format<unknown>): string {
  return `Answer with JSON alone${plain ? `, in this schema: ${JSON.stringify(plain)}` : '.'}`;
}

/** Asks until the reply fits the format, three tries at most. Each is a step, and each is paid for. */
export async function requestJson<Value>(caller: Caller, request: JsonRequest<Value>) {
  const { purpose, format } = request;
  const system = paragraphs(request.system, describeFormat(format));
  const call = (count: number, repair?: string) =>
    modelStep(caller, `${purpose}:json:${count}`, (traced) => {
      const content = paragraphs(request.prompt, repair);
      return callModel(traced, {
        purpose,
        system,
        messages: [{ role: 'user', content }],
        json: format.plain ?? true,
        // Some servers hold a reply to its schema only when it is not streamed, so the last try is not.
        whole: count === MAX_TRIES,
      });
    });

  let reply = request.first ?? (await call(1));
  for (let count = 2; ; count++) {
    const reading = await read(reply, format);
    if (reading.fault === undefined) return reading;
    if (count > MAX_TRIES) {
      // A retry would be handed these same recorded replies.
      if (reply.cutOff) throw cutOffError({ retryable: false });
      const message = `The model gave no valid answer in ${MAX_TRIES} tries. The last: ${reading.fault}`;
      throw new SignalboxError('invalid-output', message, { retryable: false });
    }
    const draft = quote({ source: { refused: 'your last answer' }, value: reply.text }, MAX_DRAFT_CHARS);
    reply = await call(count, paragraphs(draft, `Answer again, and fix this: ${reading.fault}`));
  }
}

async function read<Value>(reply: Reply, format: Format<Value>): Promise<Reading<Value>> {
  if (reply.cutOff) return { fault: 'it was cut off at the output limit, so it must be shorter.' };
  const found = findJson(reply.text);
  if (found === undefined) return { fault: 'it was not complete JSON.' };
  const json = format.restore(found);
  const checked = await format.strict['~standard'].validate(json);
  return checked.issues ? { fault: describeIssues(checked.issues) } : { value: checked.value, json };
}
