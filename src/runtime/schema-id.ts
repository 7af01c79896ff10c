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

/** FNV-1a. The Web Crypto digests are asynchronous, and absent from pages that are not served securely. */
function hash(text: string): string {
  let state = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  return (state >>> 0).toString(36);
}
