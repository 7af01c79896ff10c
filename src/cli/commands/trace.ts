import type { Digest } from '../../digest/digest.js';
import { readTrace, type Trace } from '../../runtime/read-trace.js';
import type { RunSummary, Store } from '../../runtime/store/store.js';
import { defineCommand, usageError } from '../command.js';
import { findRun, placeOf, readListedRun } from '../find-run.js';
import { followTrace } from '../follow-trace.js';
import { storeFlag, withStore } from '../open-store.js';
import { print, printJson, printStyled, warn } from '../print.js';
import { commandFor } from '../running/report-outcome.js';
import { describeCall } from '../view/describe-call.js';
import { describeEnding, describeHeading, describeMoment, describeStall } from '../view/describe-trace.js';

export const trace = defineCommand({
  usage: 'trace [RUN]',
  description:
    "Shows a run's phases, digests, refused digests, signals and usage. It needs no team file.\nRUN is an id or its start (default: the latest run).",
  maxArgs: 1,
  flags: {
    scope: { value: 'NAME', help: 'Look for the run in this scope only' },
    follow: { help: 'Go on printing new events, until the run ends or waits' },
    calls: { help: 'Show each model call, tool call and step, with what went in and came out' },
    digest: { value: 'ID', help: 'Print only the digest of this delegation, as JSON to edit for "fork"' },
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

      if (follow && (flags.calls || flags.digest))
        throw usageError('--follow shows events, so it cannot go with --calls or --digest.');
      if (flags.digest) printJson(findDigest(await readWithStall(store, run), flags.digest));
      else if (flags.calls && !json) printCalls(await readWithStall(store, run));
      else if (json && follow)
        await followTrace(store, run, {
          onEvent: (event) => print(JSON.stringify(event)),
          onStall: () => warn('The run is stalled: no process holds it.'),
        });
      else if (json) printJson(await readWithStall(store, run));
      else await printTrace(store, run, { follow, stall });
      return 0;
    }),
});

function findDigest({ digests }: Trace, id: string): Digest {
  const ofRoot = digests.filter(({ path }) => path.length === 0);
  const found = ofRoot.findLast((event) => event.id === id);
  if (found) return found.digest;
  throw usageError(
    `The run has no delegation "${id}". It has: ${[...new Set(ofRoot.map((event) => event.id))].join(', ') || 'none'}.`,
  );
}

function printCalls(found: Trace): void {
  const calls = found.calls.flatMap((call) => describeCall(call, found.createdAt));
  printStyled([
    ...describeHeading(found),
    ...(calls.length > 0 ? calls : ['It has no model calls, tool calls or steps.']),
  ]);
  printStyled(describeEnding(found));
}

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
