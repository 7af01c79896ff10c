import type { JSONSchema7 } from 'ai';
import { isRecord } from '../../values/json.js';

/** What a `$ref` points to, or `undefined` if that is not in this schema. */
export function lookUp(ref: string, root: JSONSchema7): JSONSchema7 | undefined {
  if (ref !== '#' && !ref.startsWith('#/')) return undefined;
  let at: unknown = root;
  for (const part of ref.split('/').slice(1)) {
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    const children: Record<string, unknown> = Object(at);
    at = Object.hasOwn(children, key) ? children[key] : children[decode(key)];
  }
  return isRecord(at) ? at : undefined;
}

/** A part of a schema as text, followed by what its references mean, unless `explained` has them already. */
export function schemaToText(node: JSONSchema7, root: JSONSchema7, explained: Set<string>): string {
  const refs: string[] = [];
  const { $schema: _version, $defs: _defs, definitions: _definitions, ...own } = node;
  const text = JSON.stringify(own, (key, value) => {
    if (key === '$ref' && typeof value === 'string') refs.push(value);
    return value;
  });
  const meanings = refs.map((ref) => {
    const target = lookUp(ref, root);
    if (!target || explained.has(ref)) return '';
    explained.add(ref);
    return `, where ${JSON.stringify(ref)} is ${schemaToText(target, root, explained)}`;
  });
  return text + meanings.join('');
}

/** A reference should be percent-encoded, but not every library does that. */
function decode(key: string): string {
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}
