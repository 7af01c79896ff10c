import { isDeepStrictEqual } from 'node:util';
import type { AnyMachineSnapshot, InspectionEvent } from 'xstate';
import type { RunEvent } from '../../src/machines/run-event.js';
import { specialistMachine } from '../../src/machines/specialist.js';
import { Core } from '../../src/runtime/core/core.js';
import type { Entry } from '../../src/runtime/core/entry.js';
import { readCalls } from '../../src/runtime/read-calls.js';
import type { WorkDetails, WorkKey } from './protocol.js';

/** Replays a journal, which needs none of the team's code, and watches the machine of one delegation. */
export function replayWork(entries: Entry[], { path, nth }: WorkKey): WorkDetails {
  const isOwn = (other: string[]) => isDeepStrictEqual(other, path);
  const callsUpTo = (end?: number) => readCalls(entries.slice(0, end)).filter((call) => isOwn(call.path));
  if (path.length === 0) return { states: [], calls: callsUpTo() };

  const opensWork = (event: RunEvent) => event.type === 'digest.accepted' && isOwn([...event.path, event.id]);
  const states: string[] = [specialistMachine.config.initial as string];
  /** For each delegation with this path, the position of the entry that made it. */
  const starts: number[] = [];

  const core = new Core().start((event: InspectionEvent) => {
    if (event.type !== '@xstate.snapshot' || starts.length !== nth + 1) return;
    const { machine, context, value } = event.snapshot as Partial<AnyMachineSnapshot>;
    if (machine?.id !== specialistMachine.id || !isOwn(context.node.path)) return;
    const state = typeof value === 'string' ? value : Object.keys(value)[0];
    if (state && state !== states.at(-1)) states.push(state);
  });
  try {
    for (const [position, entry] of entries.entries())
      if (core.apply(entry).events.some(opensWork)) starts.push(position);
  } finally {
    core.root?.stop();
  }
  if (starts[nth] === undefined) return { states: [], calls: [] };
  const earlier = nth === 0 ? 0 : callsUpTo(starts[nth]).length;
  return { states, calls: callsUpTo(starts[nth + 1]).slice(earlier) };
}
