import type { Conflict } from '../../../src/machines/outcome.js';
import type { RunEvent } from '../../../src/machines/run-event.js';
import { type Lane, laneKey } from './read-lanes.js';

/** `path` is its sender's, or its team's for a conflict of positions. */
export type PlacedConflict = Conflict & { path: string[] };

/** The outcome has only the root team's conflicts, and only at the end, so the others are worked out from events. */
export function readConflicts(events: RunEvent[], lanes: Lane[]): PlacedConflict[] {
  const works = new Map(lanes.map((lane) => [lane.key, lane.works]));
  const conflicts = new Map<string, PlacedConflict>();
  const update = (conflict: Conflict, path: string[]) =>
    conflicts.set(conflict.id, { path, ...conflicts.get(conflict.id), ...conflict });

  for (const [step, event] of events.entries()) {
    if (
      event.type === 'signal.routed' &&
      event.signal.type === 'signal.conflict' &&
      event.fate !== 'suppressed'
    ) {
      const { signal, path } = event;
      const supporters = signal.positions?.flatMap((side) => side.supporters);
      const senders = supporters?.map(({ from }) => [...path, from]) ?? [path];
      const isRedone = senders.some(
        (sender) => works.get(laneKey(sender))?.findLast(({ from }) => from < step)?.superseded,
      );
      update({ ...signal, blocking: signal.blocking !== false, ...(isRedone && { superseded: true }) }, path);
    }
    if (event.type === 'conflict.arbitrated') update(event.conflict, event.path);
    if (event.type === 'run.finished')
      for (const conflict of event.outcome.conflicts) update({ superseded: undefined, ...conflict }, []);
  }
  return [...conflicts.values()];
}
