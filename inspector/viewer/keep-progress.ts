import type { RunEvent } from '../../src/machines/run-event.js';
import { isStreamed } from '../is-streamed.js';
import type { Progress } from './protocol.js';

const KEPT_CHARACTERS = 400;

type Latest = Progress & { streaming: boolean };

/** Keeps the latest progress text of the work in progress. The viewer reads everything else from the store. */
export function keepProgress() {
  const runs = new Map<string, Map<string, Latest>>();
  return {
    hear(event: RunEvent<unknown>): void {
      const { runId, path } = event;
      const lane = JSON.stringify(path);
      if (event.type === 'progress') {
        const lanes = runs.get(runId) ?? new Map<string, Latest>();
        runs.set(runId, lanes.set(lane, { path, ...follow(lanes.get(lane), event.text) }));
      } else if (event.type === 'delegation.finished' || event.type === 'phase.changed') {
        runs.get(runId)?.delete(lane);
      } else if (event.type === 'run.finished' || event.type === 'run.waiting') {
        runs.delete(runId);
      }
    },
    of: (runId: string): Progress[] =>
      [...(runs.get(runId)?.values() ?? [])].map(({ path, text }) => ({ path, text })),
  };
}

/** A status line replaces the last. The pieces of a stream are joined. */
function follow(last: Latest | undefined, piece: string): Omit<Latest, 'path'> {
  const streaming = last?.streaming || isStreamed(piece);
  const text = streaming ? (last?.text ?? '') + piece : piece;
  return { streaming, text: text.slice(-KEPT_CHARACTERS) };
}
