import type { SpecialistDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import { type Json, toJson } from '../../values/json.js';
import { describeIssues, type StandardSchema } from '../../values/standard-schema.js';
import { MADE_UP } from './stand-in.js';

interface JsonSchema {
  type?: string | string[];
  const?: Json;
  enum?: Json[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  minimum?: number;
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
}

/** Each string in a sample of a schema. */
export const SAMPLE_TEXT = 'sample';

/** What a specialist returns in a scripted run: the user's sample, else one that fits its schema, else a marker. */
export function sampleOutput(name: string, { outputSchema }: SpecialistDefinition, given: unknown): Json {
  if (given === undefined) {
    const checked = outputSchema && validate(outputSchema, sampleOf(readJsonSchema(outputSchema)));
    return checked && !checked.issues ? toJson(checked.value, 'output', 'output') : MADE_UP;
  }
  const checked = (outputSchema && validate(outputSchema, given)) ?? { value: given, issues: undefined };
  if (!checked.issues) return toJson(checked.value, `outputs.${name}`, 'output');
  throw new SignalboxError(
    'invalid-options',
    `outputs.${name} does not fit its outputSchema: ${describeIssues(checked.issues)}`,
  );
}

/** What a person answers a real function: yes, or else whatever its schema takes. */
export function sampleAnswer(schema: StandardSchema | undefined): Json {
  if (!schema || !validate(schema, true)?.issues) return true;
  return sampleOutput('answer', { description: '', outputSchema: schema }, undefined);
}

/** Paths are listed synchronously, so an asynchronous schema has no say. */
function validate(schema: StandardSchema, value: unknown) {
  const validation = schema['~standard'].validate(value);
  if (!(validation instanceof Promise)) return validation;
  validation.catch(() => {});
  return undefined;
}

function readJsonSchema(schema: StandardSchema): JsonSchema {
  const { jsonSchema } = schema['~standard'] as { jsonSchema?: { input(options: object): JsonSchema } };
  try {
    return jsonSchema?.input({ target: 'draft-2020-12' }) ?? {};
  } catch {
    // The schema holds something that JSON Schema cannot say.
    return {};
  }
}

function sampleOf(schema: JsonSchema): Json {
  const option = (schema.anyOf ?? schema.oneOf)?.[0];
  if (option) return sampleOf(option);
  if (schema.const !== undefined) return schema.const;
  if (schema.enum) return schema.enum[0] ?? null;
  switch ([schema.type].flat()[0]) {
    case 'object':
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([key, field]) => [key, sampleOf(field)]),
      );
    case 'array':
      return schema.items ? [sampleOf(schema.items)] : [];
    case 'string':
      return SAMPLE_TEXT;
    case 'number':
    case 'integer':
      return Math.max(schema.minimum ?? 1, 1);
    case 'boolean':
      return true;
    case 'null':
      return null;
    default:
      return MADE_UP;
  }
}
