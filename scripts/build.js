// Builds dist: the library, its types, and the viewer's page. It prints only errors, so `npm pack --json` stays JSON.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { posix, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build as bundle } from 'rolldown';
import { build as buildPage } from 'vite';

const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const { exports, bin } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));

/** Temporal's bundler is handed these by path. */
const WORKFLOW_MODULES = ['src/adapters/temporal/workflow/signalbox-run', 'src/runtime/runner/runner'];

/** `startWorker` loads the second by its path from the first, so both must keep their places. */
const WORKER_MODULES = ['src/adapters/temporal/start-worker', 'src/adapters/temporal/worker/serve-teams'];

/** Nearly all that the root entry needs goes in one chunk, which loads in half the time of a hundred modules. */
const CORE = /[\\/]src[\\/](values|signals|digest|recall|routes|machines|runtime)[\\/]/;

/** The client needs only these modules of the core. A user's bundler cannot shake the rest out of one chunk. */
const SHARED_WITH_CLIENT = /[\\/]src[\\/]values[\\/](error|json|limits)\.ts$/;

const entries = [...Object.values(exports), bin.signalbox].flatMap(
  (file) => /dist\/(.+)\.js$/.exec(file)?.[1] ?? [],
);

/** A module finds its neighbours from where its source is, whichever chunk it lands in. */
const keepModuleUrls = {
  name: 'keep-module-urls',
  transform(code, id) {
    const place = relative(inRoot(''), id).replaceAll('\\', '/').replace(/\.ts$/, '.js');
    return code.includes('import.meta.url')
      ? code.replaceAll('import.meta.url', `MODULE_URL("${place}")`)
      : null;
  },
  renderChunk: (code, { fileName }) =>
    code.replace(
      /MODULE_URL\("(.+?)"\)/g,
      (_, place) => `new URL("${posix.relative(posix.dirname(fileName), place)}", import.meta.url).href`,
    ),
};

rmSync(inRoot('dist'), { recursive: true, force: true });

await bundle({
  input: Object.fromEntries(
    [...entries, ...WORKFLOW_MODULES, ...WORKER_MODULES].map((entry) => [entry, inRoot(`${entry}.ts`)]),
  ),
  external: (id, importer) => importer !== undefined && !id.startsWith('.') && !id.startsWith(inRoot('')),
  platform: 'neutral',
  plugins: [keepModuleUrls],
  logLevel: 'silent',
  output: {
    dir: inRoot('dist'),
    chunkFileNames: 'chunks/[name].js',
    minifyInternalExports: false,
    codeSplitting: {
      groups: [
        { name: 'values', test: SHARED_WITH_CLIENT },
        { name: 'core', test: CORE },
      ],
    },
  },
});
chmodSync(inRoot(bin.signalbox), 0o755);

execFileSync(
  process.execPath,
  [inRoot('node_modules/typescript/bin/tsc'), '-p', inRoot('tsconfig.build.json')],
  { stdio: 'inherit' },
);
await buildPage({ configFile: inRoot('inspector/page/vite.config.ts'), logLevel: 'error' });
