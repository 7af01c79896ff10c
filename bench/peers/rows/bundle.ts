import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import type { Row } from '../format-table.ts';
import { createJob } from '../job.ts';

const LIMITS_KIB = { root: 75, client: 25 };

/** Bundles an entry for browsers, and returns what the bundle exports and its gzipped KiB. */
async function bundle(name: string, contents: string) {
  const url = new URL(`../../dist/bundles/${name}.js`, import.meta.url);
  await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL('../contenders', import.meta.url)) },
    outfile: fileURLToPath(url),
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'browser',
  });
  return { exported: await import(url.href), kib: gzipSync(readFileSync(url)).length / 1024 };
}

/** A contender's bundle counts only if it does the job. */
async function weighBundle(file: string, name: string): Promise<number> {
  const { exported, kib } = await bundle(file, `export { ${name} } from './${file}.ts';`);
  const job = createJob(3);
  const ticket = job.nextTicket();
  job.check(ticket, await exported[name](job.work).run(ticket));
  return kib;
}

export async function bundleRows(): Promise<Row[]> {
  const format = (kib: number) => `${kib.toFixed(1)} KiB`;
  const ours = await weighBundle('signalbox', 'inMemory');
  const client = await bundle('client', "export * from '#signalbox/adapters/client/index';");
  const within = (limit: number, kib: number) => ({ text: `≤ ${limit} KiB`, met: kib <= limit });
  return [
    {
      measure: 'Browser bundle, gzipped',
      signalbox: format(ours),
      target: within(LIMITS_KIB.root, ours),
      others: {
        xstate: format(await weighBundle('xstate', 'bare')),
        langgraph: format(await weighBundle('langgraph', 'inMemory')),
        loop: format(await weighBundle('plain-loop', 'plainLoop')),
      },
    },
    {
      measure: 'Client bundle with XState, gzipped',
      signalbox: format(client.kib),
      target: within(LIMITS_KIB.client, client.kib),
    },
  ];
}
