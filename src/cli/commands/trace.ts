import { readTrace } from '../../runtime/read-trace.js';
import type { RunSummary, Store } from '../../runtime/store/store.js';
import { defineCommand, usageError } from '../command.js';
import { findRun, placeOf, readListedRun } from '../find-run.js';
import { followTrace } from '../follow-trace.js';
import { storeFlag, withStore } from '../open-store.js';
import { print, printJson, printStyled, warn } from '../print.js';
import { commandFor } from '../running/report-outcome.js';
import { describeEnding, describeHeading, describeMoment, describeStall } from '../view/describe-trace.js';

export const trace = defineCommand({
  usage: 'trace [RUN]',
  description:
    "Shows a run's phases, digests, refused digests, signals and usage. It needs no team file.\nRUN is an id or its start (default: the latest run).",
  maxArgs: 1,
  flags: {
    scope: { value: 'NAME', help: 'Look for the run in this scope only' },
    follow: { help: 'Go on printing new events, until the run ends or waits' },
    json: { help: 'Print the trace as JSON. With --follow, print one event on each line' },
    store: storeFlag,
  },
  run: ({ args: [id], flags }) =>
    withStore(flags.store, {}, async (opened) => {
      const { store, name } = opened;
      const { scope, follow, json } = flags;
      const [run] =
        id === undefined ? await store.journal.list({ scope, limit: 1 }) : [await findRun(opened, id, scope)];
      if (!run) throw usageError(`There are no runs in ${placeOf(name, scope)}.`);
      const stall = describeStall(commandFor('resume', run.runId, flags));

      if (json && follow)
        await followTrace(store, run, {
          onEvent: (event) => print(JSON.stringify(event)),
          onStall: () => warn('The run is stalled: no process holds it.'),
        });
      else if (json) printJson(await readWithStall(store, run));
      else await printTrace(store, run, { follow, stall });
      return 0;
    }),
});

async function printTrace(store: Store, run: RunSummary, { follow = false, stall = '' }): Promise<void> {
  let found = await readWithStall(store, run);
  printStyled(describeHeading(found));
  if (follow) {
    await followTrace(store, run, {
      onEvent: (event) => printStyled(describeMoment(event, run.createdAt)),
      onStall: () => printStyled([stall]),
    });
    found = await readWithStall(store, run);
  } else printStyled(found.events.flatMap((event) => describeMoment(event, run.createdAt)));
  printStyled(describeEnding(found, found.stalled ? stall : undefined));
}

async function readWithStall(store: Store, run: RunSummary) {
  const found = await readTrace(store, run.runId, { scope: run.scope });
  return { ...found, stalled: found.status === 'running' && (await readListedRun(store, run)).stalled };
}
