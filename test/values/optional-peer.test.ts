import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { explainMissingPeer } from '../../src/values/optional-peer.js';

const explain = explainMissingPeer({ neededBy: 'A Postgres store', install: 'pg' });

test('an absent peer is named with the command that installs it, and is not tried again', async () => {
  const absent = './absent.js';
  await expect(import(absent).catch(explain)).rejects.toMatchObject({
    code: 'missing-dependency',
    retryable: false,
    message: expect.stringMatching(/^A Postgres store .* npm install pg$/),
  });
});

test('a peer that is installed but broken shows its own error', () => {
  expect(() => explain(new Error('Bad ELF header\nRequire stack: ...'))).toThrow('(Bad ELF header)');
});

test.each([
  ['index.ts', []],
  ['adapters/postgres/index.ts', []],
  ['adapters/ai/index.ts', ['ai']],
  ['adapters/otel/index.ts', ['@opentelemetry/api']],
  ['adapters/temporal/index.ts', ['@temporalio/client']],
])('a bundle of %s needs no optional peer but %j', async (entry, peers) => {
  const { metafile } = await build({
    entryPoints: [fileURLToPath(new URL(`../../src/${entry}`, import.meta.url))],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    metafile: true,
    write: false,
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const optional = imported.filter((name) =>
    /^(@temporalio\/|@opentelemetry\/|(ai|pg|fast-check)$)/.test(name),
  );
  expect([...new Set(optional)]).toEqual(peers);
});
