import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { exportRun } from '../../runtime/export-run.js';
import { defineCommand, usageError } from '../command.js';
import { findRun, placeOf } from '../find-run.js';
import { storeFlag, withStore } from '../open-store.js';
import { print, printJson } from '../print.js';

export const exportCommand = defineCommand({
  usage: 'export [RUN] [FILE]',
  description: `Writes a whole run as JSON, for "replay" and "check". Without FILE, prints it. It needs no team file.
RUN is an id or its start (default: the latest run). The recording holds the ticket, attachments and prompts.`,
  maxArgs: 2,
  flags: {
    scope: { value: 'NAME', help: 'Look for the run in this scope only' },
    store: storeFlag,
  },
  run: ({ args: [id, file], flags: { scope, store: place } }) =>
    withStore(place, {}, async (opened) => {
      const { store, name } = opened;
      const [run] =
        id === undefined ? await store.journal.list({ scope, limit: 1 }) : [await findRun(opened, id, scope)];
      if (!run) throw usageError(`There are no runs in ${placeOf(name, scope)}.`);
      const recording = await exportRun(store, run.runId, run);
      if (file === undefined) {
        printJson(recording);
        return 0;
      }
      if (!/\.json$/i.test(file)) throw usageError(`Name a .json file, not "${file}".`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${JSON.stringify(recording, null, 2)}\n`);
      print(`Wrote the run ${run.runId} to ${file}.`);
      return 0;
    }),
});
