import type { RunEvent } from '../../src/machines/run-event.js';
import { clip } from '../../src/values/clip.js';
import { isStreamed } from '../is-streamed.js';
import type { Progress } from './protocol.js';

const KEPT_CHARACTERS = 400;

interface Latest extends Progress {
  /** What the last event said, or its start. */
  piece: string;
  streaming: boolean;
}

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

/** A status line replaces the last, and keeps its start. The pieces of a stream are joined, and keep their end. */
function follow(last: Latest | undefined, given: string): Omit<Latest, 'path'> {
  const piece = clip(given, KEPT_CHARACTERS);
  if (!last || !continues(last, piece)) return { piece, streaming: false, text: piece };
  const text = last.text + given;
  const kept =
    text.length > KEPT_CHARACTERS ? `…${[...text.slice(-KEPT_CHARACTERS)].slice(1).join('')}` : text;
  return { piece, streaming: true, text: kept };
}

/** An event does not say whether it is a piece of a stream, so this goes by its spaces and its first word. */
function continues(last: Latest, piece: string): boolean {
  const [words, lastWords] = [wordsOf(piece), wordsOf(last.piece)];
  if (words.length > 1 && words[0] === lastWords[0]) return false;
  if (last.streaming) return true;
  const isIndented = /^( {2}|\t)/.test(piece) || (/^\s/.test(last.piece) && lastWords.length > 1);
  return !isIndented && (isStreamed(piece) || (last.piece.endsWith(' ') && lastWords.length === 1));
}

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];
