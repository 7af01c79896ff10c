import type { Write } from '../../runtime/functions.js';
import { dropReasoning, parseJson } from './unwrap-reply.js';

/** Gets each piece of one reply. */
export type ReplyReader = (piece: string) => void;

/** Makes a reader for each try of a request. A new try takes back what the one before it wrote. */
export type AnswerStream = () => ReplyReader;

/** An answer begins within this many characters, or it is not streamed. It still reaches readers whole at the end. */
const MAX_HEAD = 20_000;
const ANSWER_OF_EMPTY_PLAN = /"delegate"\s*:\s*\[\s*\][^{]*?"answer"\s*:\s*"/;
/** As much of a JSON string as is complete. */
const STRING_START = /^(?:[^"\\]+|\\u[\da-f]{4}|\\[^u])*/i;

/** Writes a reply that is text, without the reasoning that local models put before it. */
export const streamText =
  (write: Write): AnswerStream =>
  () => {
    write.reset();
    let head = '';
    let shown = '';
    return (piece) => {
      if (head.length > MAX_HEAD) return shown ? write(piece) : undefined;
      head += piece;
      const visible = /^\s*(<\w*)?$/.test(head) ? '' : dropReasoning(head);
      // Some templates send only the closing tag, so what seemed to be the answer turns out to be reasoning.
      if (!visible.startsWith(shown)) {
        write.reset();
        shown = '';
      }
      write(visible.slice(shown.length));
      shown = visible;
    };
  };

/** Writes the `answer` of a plan that delegates nothing, while the plan's JSON is still coming. */
export const streamDirectAnswer =
  (write: Write): AnswerStream =>
  () => {
    write.reset();
    let unread = '';
    let state: 'before' | 'within' | 'after' = 'before';
    return (piece) => {
      if (state === 'after') return;
      unread += piece;
      if (state === 'before') {
        const visible = dropReasoning(unread);
        const start = ANSWER_OF_EMPTY_PLAN.exec(visible);
        if (unread.length > MAX_HEAD) state = 'after';
        if (!start) return;
        [state, unread] = ['within', visible.slice(start.index + start[0].length)];
      }
      const [complete = ''] = STRING_START.exec(unread) ?? [];
      const text = parseJson(`"${complete}"`);
      unread = unread.slice(complete.length);
      if (typeof text !== 'string' || unread.startsWith('"')) state = 'after';
      if (typeof text === 'string') write(text);
    };
  };
