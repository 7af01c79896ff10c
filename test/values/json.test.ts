import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { toJson } from '../../src/values/json.js';

const copy = (value) => toJson(value, 'output', 'output');
const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 0);
const circular = { list: [] };
circular.list.push(circular);

test('a value comes back as JSON would give it', () => {
  const value = {
    gone: undefined,
    when: new Date(0),
    list: [undefined, -0],
    ...JSON.parse('{"__proto__":1}'),
  };
  expect(JSON.stringify(copy(value))).toBe(JSON.stringify(value));
  expect(copy(value)).not.toHaveProperty('gone');
  expect(copy(undefined)).toBeNull();
});

test.each([
  [{ a: [1n] }, 'output.a[0] is a BigInt'],
  [{ ratio: Number.NaN }, 'output.ratio is NaN'],
  [{ seen: new Map() }, 'output.seen is a Map'],
  [{ cause: new Error('x') }, 'output.cause is an Error'],
  [{ bytes: Buffer.from('x') }, 'output.bytes is a Uint8Array'],
  [{ run() {} }, 'output.run is a function'],
  [circular, 'output.list[0] is a cycle'],
])('what JSON would garble is refused with its path (%#)', (value, message) => {
  expect(() => copy(value)).toThrow(message);
});

test('nesting is refused past 64', () => {
  expect(copy(nested(64))).toEqual(nested(64));
  expect(() => copy(nested(100_000))).toThrow('JSON nesting limit of 64');
});

test('size is counted in bytes', () => {
  expect(copy('a'.repeat(2_000_000))).toHaveLength(2_000_000);
  expect(() => copy('語'.repeat(2_000_000))).toThrow('output size limit of 4 MB');
});

test('a small value that unfolds without end is refused', () => {
  const bomb = Array.from({ length: 60 }).reduce((inner) => [inner, inner], 'x');
  expect(() => copy(bomb)).toThrow('output size limit');
});

test('attachments of many megabytes are copied whole', () => {
  const rows = Array.from({ length: 6000 }, (_, id) => ({ id, text: 'x'.repeat(1000) }));
  const copied = toJson({ rows, last: true }, 'attachments', 'attachments');
  expect(copied).toEqual({ rows, last: true });
  expect(copied.rows.at(-1)).not.toBe(rows.at(-1));
});

test('attachments past their limit are refused in a heap that has no room for their copy', () => {
  const program = `
    import { toJson } from ${JSON.stringify(new URL('../../src/values/json.ts', import.meta.url).href)};
    const rows = Array(2_000_000).fill({ id: 1, name: 'A customer of long standing', ok: true });
    try { toJson({ rows }, 'attachments', 'attachments'); } catch (error) { console.log(error.code); }`;
  const flags = ['--max-old-space-size=64', '--import', 'tsx', '--input-type=module', '--eval', program];
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' })).toBe('limit-exceeded\n');
});
