import type { FlexibleSchema, JSONSchema7 } from 'ai';
import * as z from 'zod/mini';
import { loadSdk } from './load-sdk.js';

/** The JSON that a model should write for types that JSON lacks. `z.coerce` accepts these. */
function standInFor(schema: z.core.$ZodType): JSONSchema7 | undefined {
  if (schema instanceof z.core.$ZodDate) return { type: 'string', format: 'date-time' };
  if (schema instanceof z.core.$ZodBigInt) return { type: 'string', pattern: '^-?\\d+$' };
  return undefined;
}

/** The JSON Schema of what a schema accepts. Throws if the schema's library cannot give one. */
export async function toJsonSchema(schema: object): Promise<JSONSchema7> {
  const { asSchema } = await loadSdk();
  try {
    return await asSchema(schema as FlexibleSchema).jsonSchema;
  } catch (error) {
    // The SDK gives up on a whole zod schema because of one field, such as a date.
    if (!(schema instanceof z.core.$ZodType)) throw error;
    return z.toJSONSchema(schema, {
      target: 'draft-7',
      io: 'input',
      unrepresentable: 'any',
      override: ({ zodSchema, jsonSchema }) => Object.assign(jsonSchema, standInFor(zodSchema)),
    }) as JSONSchema7;
  }
}
