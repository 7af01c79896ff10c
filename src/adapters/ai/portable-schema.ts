import type { JSONSchema7 } from 'ai';
import { groupBy } from '../../values/group-by.js';
import { isRecord } from '../../values/json.js';
import { type Fields, mergeFields } from './merge-fields.js';
import { lookUp, schemaToText } from './schema-refs.js';
import { parseJson } from './unwrap-reply.js';

/** A schema that every provider accepts, and the way back from its values to those of the original. */
export interface Portable {
  schema: JSONSchema7;
  restore(value: unknown): unknown;
}

interface Place {
  root: JSONSchema7;
  /** How many objects and arrays enclose it. */
  depth: number;
  /** The references being expanded, to notice one that holds itself. */
  refs: string[];
  /** What the whole schema holds so far. */
  written: { explained: Set<string>; enumValues: number; enumChars: number };
}

const MAX_LEVELS = 5;
/** OpenAI's limits, which are the lowest. The second applies to one long list, and here to all lists together. */
const MAX_ENUM_VALUES = 1000;
const MAX_ENUM_CHARS = 15_000;
const NOTED = /^(min|max|exclusive)|^(multipleOf|pattern|format|uniqueItems|default)$/;

export const text: JSONSchema7 = { type: 'string' };
export const listOf = (items: JSONSchema7): JSONSchema7 => ({ type: 'array', items });
export const choiceOf = (values: readonly string[]): JSONSchema7 => ({ type: 'string', enum: [...values] });

export function objectOf(properties: Record<string, JSONSchema7>): JSONSchema7 {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** A model must fill every field, so it leaves a blank where it has nothing to say, in a list too. */
export function withoutBlanks(fields: Record<string, unknown>): Record<string, unknown> {
  const isFilled = (value: unknown) => value !== null && (typeof value !== 'string' || value.trim() !== '');
  return Object.fromEntries(
    Object.entries(fields)
      .map(([name, value]) => [name, Array.isArray(value) ? value.filter(isFilled) : value])
      .filter(([, value]) => isFilled(value) && !(Array.isArray(value) && value.length === 0)),
  );
}

/**
 * Providers take an object root, required fields, and no `oneOf`, `$ref`, records or bounds. So optional
 * fields become nullable, bounds move into descriptions, and what has no plain form travels as JSON text.
 */
export function toPortable(root: JSONSchema7): Portable {
  const convertAt = (depth: number) =>
    convert(root, { root, depth, refs: [], written: { explained: new Set(), enumValues: 0, enumChars: 0 } });
  const direct = convertAt(0);
  if (direct.schema.type === 'object') return direct;
  if (hasNoFields(root)) return same(objectOf({}));
  const inner = convertAt(1);
  const isWrapped = (value: unknown): value is { value: unknown } =>
    isRecord(value) && Object.keys(value).join() === 'value';
  return {
    schema: objectOf({ value: inner.schema }),
    restore: (value) => inner.restore(isWrapped(value) ? value.value : value),
  };
}

function hasNoFields(root: JSONSchema7): boolean {
  const { type, additionalProperties, propertyNames, patternProperties, $ref, allOf, anyOf, oneOf } = root;
  const sources = [additionalProperties, propertyNames, patternProperties, $ref, allOf, anyOf, oneOf];
  return type === 'object' && !sources.some(Boolean);
}

function convert(given: unknown, place: Place): Portable {
  const node: JSONSchema7 & { nullable?: unknown } = isRecord(given) ? given : {};
  const { $ref, ...beside } = node;
  const target = $ref && !node.properties && !place.refs.includes($ref) && lookUp($ref, place.root);
  if (target) return convert({ ...target, ...beside }, { ...place, refs: [...place.refs, $ref] });
  const { allOf, ...own } = node;
  if (allOf?.length === 1 && !node.properties)
    return convert({ ...(allOf[0] as JSONSchema7), ...own }, place);
  // OpenAPI's way to allow null, which tools that were generated from it keep.
  const { nullable, ...notNull } = node;
  if (nullable === true && place.depth > 0) return unite([convert(notNull, place), same({ type: 'null' })]);

  const plain = $ref && !node.properties ? undefined : convertShape(node, place);
  const { schema, restore } = plain ?? asJsonText();
  const notes = Object.entries(node)
    .filter(([key, value]) => NOTED.test(key) && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const description = plain
    ? [node.description, ...notes, schema.description].filter(Boolean).join('; ')
    : `JSON text that fits ${toText(node, place)}`;
  return { schema: description ? { ...schema, description } : schema, restore };
}

function convertShape(node: JSONSchema7, place: Place): Portable | undefined {
  const { type } = node;
  const branches = node.anyOf ?? node.oneOf;
  // A root cannot be a union, so the alternatives of a root object become its optional fields.
  const isOneObject = node.properties || node.allOf || (type === 'object' && place.depth === 0);
  if (branches && !isOneObject)
    return unite(branches.map((branch) => convert(withType(branch, type), place)));
  if (Array.isArray(type)) {
    const only = (one: string) =>
      one === 'null' ? { type: one } : { ...node, description: undefined, type: one };
    return unite(type.map((one) => convert(only(one), place)));
  }
  const values = node.const === undefined ? node.enum : [node.const];
  if (values) return convertEnum(values, type, place);
  if (type && type !== 'object' && type !== 'array') return node.allOf ? undefined : same({ type });
  if (place.depth >= MAX_LEVELS - 1) return undefined;

  const inside = { ...place, depth: place.depth + 1 };
  if (type !== 'array') {
    const fields = mergeFields(node, place.root);
    return fields && fields.properties.size > 0 ? convertObject(fields, inside) : undefined;
  }
  if (!isRecord(node.items) || node.allOf || 'prefixItems' in node) return undefined;
  const items = convert(node.items, inside);
  return {
    schema: listOf(items.schema),
    restore: (value) => (Array.isArray(value) ? value.map(items.restore) : value),
  };
}

/** A branch such as `{ format: 'date' }` takes its type from the schema that holds it. */
function withType(branch: unknown, type: JSONSchema7['type']): unknown {
  return type && isRecord(branch) && !branch.$ref ? { type, ...branch } : branch;
}

function convertEnum(
  values: NonNullable<JSONSchema7['enum']>,
  declared: JSONSchema7['type'],
  { written }: Place,
) {
  const kinds = groupBy(values, (value) => (value === null ? 'null' : typeof value));
  if (values.some((value) => typeof value === 'object' && value !== null)) return undefined;
  const choices = kinds.map((group) => {
    if (group[0] === null) return same({ type: 'null' });
    const type = declared === 'integer' ? declared : (typeof group[0] as 'string' | 'number' | 'boolean');
    const enumValues = written.enumValues + group.length;
    const enumChars = written.enumChars + group.join('').length;
    if (enumValues > MAX_ENUM_VALUES || enumChars > MAX_ENUM_CHARS)
      return same({ type, description: `one of ${JSON.stringify(group)}` });
    Object.assign(written, { enumValues, enumChars });
    return same({ type, enum: group });
  });
  return choices.length > 1 ? unite(choices) : choices[0];
}

function convertObject({ properties, required, rules }: Fields, inside: Place): Portable {
  const fields = new Map(
    Array.from(properties, ([name, child]) => {
      const field = convert(child, inside);
      const isNullable = fits(field.schema, null);
      const nullMeansAbsent = !required.has(name) && !isNullable;
      const absentMeansNull = required.has(name) && isNullable;
      const sent = nullMeansAbsent ? unite([field, same({ type: 'null' })]) : field;
      return [name, { ...sent, nullMeansAbsent, absentMeansNull }];
    }),
  );
  const restoreField = ([name, value]: [string, unknown]) => {
    const field = fields.get(name);
    return value === null && field?.nullMeansAbsent ? [] : [[name, field ? field.restore(value) : value]];
  };
  const restore = (given: unknown) => {
    const value = typeof given === 'string' ? parseJson(given) : given;
    if (!isRecord(value)) return given;
    // Past its limit of unions, Claude is told that these fields are optional.
    const omitted = [...fields].filter(
      ([name, field]) => field.absentMeansNull && !Object.hasOwn(value, name),
    );
    const nulls = omitted.map(([name]) => [name, null]);
    return Object.fromEntries([...Object.entries(value).flatMap(restoreField), ...nulls]);
  };
  const schema = objectOf(Object.fromEntries(Array.from(fields, ([name, field]) => [name, field.schema])));
  const description = rules
    .map((rule) => `without its null fields, it must fit ${toText(rule, inside)}`)
    .join('; ');
  return { schema: description ? { ...schema, description } : schema, restore };
}

function unite(branches: Portable[]): Portable {
  return {
    schema: { anyOf: branches.map(({ schema }) => schema) },
    restore(value) {
      const branch = branches.find(({ schema }) => fits(schema, value));
      return branch ? branch.restore(value) : value;
    },
  };
}

/** Enough to tell the branches of a union apart. The user's own schema does the validating. */
function fits(schema: JSONSchema7, value: unknown): boolean {
  if (schema.anyOf) return schema.anyOf.some((branch) => fits(branch as JSONSchema7, value));
  if (schema.enum) return schema.enum.some((one) => one === value);
  if (value === null) return schema.type === 'null';
  if (Array.isArray(value)) return schema.type === 'array';
  if (!isRecord(value)) return typeof value === (schema.type === 'integer' ? 'number' : schema.type);
  const fields = (schema.properties ?? {}) as Record<string, JSONSchema7 | undefined>;
  return (
    schema.type === 'object' &&
    Object.entries(value).every(
      ([name, child]) => fields[name] && (!fields[name].enum || fits(fields[name], child)),
    )
  );
}

function asJsonText(): Portable {
  const restore = (value: unknown) => {
    const parsed = typeof value === 'string' ? parseJson(value) : undefined;
    return parsed === undefined ? value : parsed;
  };
  return { schema: text, restore };
}

function same(schema: JSONSchema7): Portable {
  return { schema, restore: (value) => value };
}

function toText(node: JSONSchema7, { root, written }: Place): string {
  return schemaToText(node, root, written.explained);
}
