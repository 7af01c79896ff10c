import { hash } from '../values/hash.js';
import { fingerprint } from '../values/json.js';
import { jsonSchemaOf, type StandardSchema } from '../values/standard-schema.js';

const ANNOTATIONS = ['description', 'title'];
const ids = new WeakMap<StandardSchema, string | undefined>();

/** A short text that changes when what a schema accepts changes. Nothing, if the schema gives no JSON Schema. */
export function schemaIdOf(schema: StandardSchema | undefined): string | undefined {
  if (!schema) return 'none';
  if (!ids.has(schema)) {
    const described = jsonSchemaOf(schema);
    ids.set(schema, described === undefined ? undefined : hash(fingerprint(withoutAnnotations(described))));
  }
  return ids.get(schema);
}

const withoutAnnotations = (schema: unknown): unknown =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    ANNOTATIONS.includes(key) && typeof value === 'string' ? undefined : value,
  );
