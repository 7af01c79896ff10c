import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startViewer } from '../../../inspector/start-viewer.js';
import { defineCommand, readNumber } from '../command.js';
import { findRun } from '../find-run.js';
import { openStore, storeFlag } from '../open-store.js';
import { print } from '../print.js';
import { untilInterrupted } from '../until-interrupted.js';

const LOOK_AGAIN_MS = 500;

export const inspect = defineCommand({
  usage: 'inspect [RUN]',
  description:
    'Serves a viewer of the stored runs on 127.0.0.1 until Ctrl-C, and prints its address.\nRUN is the id, or the start of the id, of a run to open.',
  maxArgs: 1,
  flags: {
    store: storeFlag,
    scope: { value: 'NAME', help: 'Look for RUN in this scope only. The list shows every scope' },
    port: { value: 'N', help: 'The port (default: a free one)' },
  },
  async run({ args: [id], flags }) {
    const port = readNumber('port', flags.port);
    let opened = await openStore(flags.store);
    const store = { ...opened.store };
    try {
      // A store that cannot be reached should fail here, and not in the browser.
      await store.journal.list({ limit: 1 });
      const run = id === undefined ? undefined : await findRun(opened, id, flags.scope);
      const viewer = await startViewer({ store, port });
      const interrupted = untilInterrupted();
      print(`Viewing ${opened.name} at ${run ? viewer.urlFor(run) : viewer.url}\nPress Ctrl-C to stop.`);

      // The first run creates the default store, and that run may start after the viewer.
      if (opened.file && !existsSync(opened.file) && (await appears(opened.file, interrupted))) {
        opened = await openStore(flags.store);
        Object.assign(store, opened.store);
      }
      await interrupted;
      await viewer.close();
      return 0;
    } finally {
      await opened.close();
    }
  },
});

async function appears(file: string, interrupted: Promise<void>): Promise<boolean> {
  while (!existsSync(file)) {
    if (!(await Promise.race([sleep(LOOK_AGAIN_MS, true), interrupted]))) return false;
  }
  return true;
}
