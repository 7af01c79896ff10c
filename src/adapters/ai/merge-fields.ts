import type { JSONSchema7 } from 'ai';
import { isRecord } from '../../values/json.js';
import { lookUp } from './schema-refs.js';

/** An object schema as one flat list of fields. */
export interface Fields {
  properties: Map<string, JSONSchema7>;
  required: Set<string>;
  /** What the flat list cannot say, such as "one of these two". */
  rules: JSONSchema7[];
}

const RULES = [
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
];

/**
 * Collects the fields that an object declares itself, in `allOf`, or in an alternative or a condition. The last
 * two become optional. Returns `undefined` if the object also describes fields that it does not name.
 */
export function mergeFields(node: JSONSchema7, root: JSONSchema7): Fields | undefined {
  const always = partsOf([node], root, ({ allOf = [] }) => allOf);
  const sometimes = partsOf(always.flatMap(alternativesOf), root, (part) => [
    ...(part.allOf ?? []),
    ...alternativesOf(part),
  ]);
  const all = [...always, ...sometimes];
  if (all.some(hasUnnamedFields)) return undefined;

  const namesOf = (part: JSONSchema7) => [...Object.keys(part.properties ?? {}), ...requiredOf(part)];
  const properties = new Map<string, JSONSchema7>();
  for (const name of new Set(all.flatMap(namesOf))) {
    const field = combine(name, always, 'allOf') ?? combine(name, sometimes, 'anyOf');
    properties.set(name, field ?? {});
  }
  const rules = always
    .map((part) => Object.entries(part).filter(([key]) => RULES.includes(key)))
    .filter((entries) => entries.length > 0)
    .map((entries) => Object.fromEntries(entries));
  return { properties, required: new Set(always.flatMap(requiredOf)), rules };
}

/** Each schema once, with what it refers to and with its children, however deep. */
function partsOf(start: unknown[], root: JSONSchema7, childrenOf: (part: JSONSchema7) => unknown[]) {
  const parts = new Set<JSONSchema7>(start.filter(isRecord));
  for (const part of parts) {
    const next = [part.$ref && lookUp(part.$ref, root), ...childrenOf(part)];
    for (const child of next.filter(isRecord)) parts.add(child);
  }
  return [...parts];
}

function alternativesOf(part: JSONSchema7 & { dependentSchemas?: object }): unknown[] {
  const dependent = Object.values({ ...part.dependencies, ...part.dependentSchemas });
  return [...(part.anyOf ?? []), ...(part.oneOf ?? []), part.then, part.else, ...dependent];
}

/** Old schemas put `required: true` on the field itself. */
function requiredOf({ required }: JSONSchema7): string[] {
  return Array.isArray(required) ? required : [];
}

function hasUnnamedFields({ additionalProperties: others, patternProperties }: JSONSchema7): boolean {
  return patternProperties !== undefined || (isRecord(others) && Object.keys(others).length > 0);
}

function combine(name: string, parts: JSONSchema7[], keyword: 'allOf' | 'anyOf'): JSONSchema7 | undefined {
  const declared = parts.map(({ properties }): unknown => properties?.[name]).filter(isRecord);
  const distinct = [...new Map(declared.map((field) => [JSON.stringify(field), field])).values()];
  return distinct.length > 1 ? { [keyword]: distinct } : distinct[0];
}
