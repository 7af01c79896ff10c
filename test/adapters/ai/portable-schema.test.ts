import { expect, test } from 'vitest';
import { z } from 'zod';
import { toPortable } from '../../../src/adapters/ai/portable-schema.js';
import { findUnportable } from './servers/find-unportable.js';

const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree);
  },
});
const nest = (levels, leaf, wrap) => (levels === 0 ? leaf : wrap(nest(levels - 1, leaf, wrap)));
const wrap = (a) => ({ a });
const shape = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('dot'), size: z.number().nullable() }),
  z.object({ kind: z.literal('box'), size: z.number().optional() }),
]);

test.each([
  [
    'bounds',
    z.object({ n: z.int().max(9), mail: z.email() }),
    { n: 1, mail: 'a@b.co' },
    { n: 1, mail: 'a@b.co' },
  ],
  [
    'optional and nullable fields',
    z.object({ a: z.string().optional(), b: z.string().nullable() }),
    { a: null, b: null },
    { b: null },
  ],
  [
    'a union',
    z.object({ all: z.array(shape) }),
    {
      all: [
        { kind: 'dot', size: null },
        { kind: 'box', size: null },
      ],
    },
    { all: [{ kind: 'dot', size: null }, { kind: 'box' }] },
  ],
  ['a record', z.object({ map: z.record(z.string(), z.int()) }), { map: '{"a":1}' }, { map: { a: 1 } }],
  [
    'a record given as it is',
    z.object({ map: z.record(z.string(), z.int()) }),
    { map: { a: 1 } },
    { map: { a: 1 } },
  ],
  ['a root record', z.record(z.string(), z.int()), { value: '{"a":1}' }, { a: 1 }],
  ['a root array', z.array(z.string()), { value: ['a'] }, ['a']],
  ['a root union', shape, { value: { kind: 'box', size: null } }, { kind: 'box' }],
  ['a tuple', z.object({ at: z.tuple([z.int(), z.string()]) }), { at: '[1,"a"]' }, { at: [1, 'a'] }],
  ['an unknown', z.object({ any: z.unknown() }), { any: 'plain' }, { any: 'plain' }],
  ['an empty object', z.object({}), {}, {}],
  [
    'recursion',
    tree,
    { name: 'a', children: [{ name: 'b', children: ['{"name":"c","children":[]}'] }] },
    { name: 'a', children: [{ name: 'b', children: [{ name: 'c', children: [] }] }] },
  ],
  [
    'eight levels',
    nest(8, z.int(), (a) => z.object({ a })),
    nest(4, JSON.stringify(nest(4, 1, wrap)), wrap),
    nest(8, 1, wrap),
  ],
])('a schema with %s becomes portable, and its values come back', (_, strict, sent, expected) => {
  const { schema, restore } = toPortable(z.toJSONSchema(strict, { io: 'input' }));

  expect(findUnportable(schema)).toEqual([]);
  expect(restore(sent)).toEqual(expected);
  expect(strict.safeParse(restore(sent)).error).toBeUndefined();
});

test('bounds are told in the description', () => {
  const { schema } = toPortable(z.toJSONSchema(z.object({ n: z.int().max(9).describe('Count') })));
  expect(schema.properties.n).toEqual({ type: 'integer', description: 'Count; maximum: 9' });
});

test('the check that these tests rely on refuses what zod emits', () => {
  expect(findUnportable(z.toJSONSchema(z.object({ n: z.int().optional() })))).toEqual(
    expect.arrayContaining(['$.n is optional', '$.n has maximum']),
  );
});

const having = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });

test.each([
  ['a root oneOf', { type: 'object', oneOf: [having('sku'), having('gtin')] }],
  ['a root allOf', { allOf: [having('sku'), having('gtin')] }],
  ['fields beside one allOf', { ...having('sku'), allOf: [having('gtin')] }],
  ['fields beside anyOf', { ...having('sku'), anyOf: [having('gtin'), having('isbn')] }],
  ['fields beside a reference', { ...having('sku'), $ref: '#/$defs/a~1b', $defs: { 'a/b': having('gtin') } }],
  ['a condition', { ...having('sku'), if: { required: ['sku'] }, else: having('gtin') }],
  ['a dependent schema', { ...having('sku'), dependentSchemas: { sku: having('gtin') } }],
  ['only required names', { type: 'object', required: ['sku', 'gtin'] }],
])('a schema with %s keeps every field as a field', (_, given) => {
  const { schema, restore } = toPortable(given);

  expect(findUnportable(schema)).toEqual([]);
  expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(['sku', 'gtin']));
  expect(restore({ sku: 'a', gtin: 'b' })).toEqual({ sku: 'a', gtin: 'b' });
});

test('alternatives that became optional fields are still told as a rule', () => {
  const { schema, restore } = toPortable({ type: 'object', oneOf: [having('sku'), having('gtin')] });

  expect(schema.description).toMatch(/must fit {"oneOf":.*"required":\["gtin"\]/);
  expect(restore({ sku: null, gtin: 'b' })).toEqual({ gtin: 'b' });
});

test.each([
  ['a reference inside a record', z.toJSONSchema(z.object({ all: z.record(z.string(), tree) })), 'children'],
  ['pattern properties', { type: 'object', patternProperties: { '^x-': having('sku') } }, 'sku'],
  ['a catchall', z.toJSONSchema(z.object({ a: z.int() }).catchall(z.object({ sku: z.int() }))), 'sku'],
  ['a tuple with a rest', z.toJSONSchema(z.tuple([z.object({ sku: z.int() })], z.int())), 'sku'],
  ['a reference to another file', { type: 'object', properties: { a: { $ref: 'sku.json' } } }, 'sku.json'],
])('the model is told of %s', (_, given, word) => {
  const { schema } = toPortable(given);

  expect(findUnportable(schema)).toEqual([]);
  expect(JSON.stringify(schema)).toContain(word);
});

test('an enum past the limit of 1,000 values moves into the description', () => {
  const codes = Array.from({ length: 600 }, (_, index) => `c${index}`);
  const { properties } = toPortable(
    z.toJSONSchema(z.object({ from: z.enum(codes), to: z.enum(codes) })),
  ).schema;

  expect(properties.from).toEqual({ type: 'string', enum: codes });
  expect(properties.to).toEqual({ type: 'string', description: `one of ${JSON.stringify(codes)}` });
});

test('each value of a mixed enum gets its type', () => {
  const { schema } = toPortable({ type: 'object', properties: { a: { enum: ['all', 1, null] } } });

  expect(schema.properties.a.anyOf).toEqual([
    { type: 'string', enum: ['all'] },
    { type: 'number', enum: [1] },
    { type: 'null' },
  ]);
});
