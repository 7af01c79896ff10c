import { foldText } from '../../../src/digest/fold-text.js';
import { markCopies as markWords, type TicketIndex } from '../../../src/digest/read-ticket.js';
import { readWords } from '../../../src/digest/read-words.js';
import { STOP_WORDS } from '../../../src/digest/stop-words.js';

export interface Piece {
  start: number;
  text: string;
  copied: boolean;
}

/** An honest digest shares words with its ticket, so a copy must be this many words in a row, or a whole field. */
const SHORTEST_COPY = 3;
const stopWords = new Set(STOP_WORDS.split(/\s+/));

/** Cuts a text into what it took from the ticket and what is its own. It reads words as the gate does. */
export function markCopies(text: string, ticket: TicketIndex): Piece[] {
  const { folded, offsets } = foldWithOffsets(text);
  const words = readWords(folded);
  markWords(folded, words, ticket);
  const pieces: Piece[] = [];
  let start = 0;
  const cut = (end = text.length, isCopy = false) => {
    if (end > start) pieces.push({ start, text: text.slice(start, end), copied: isCopy });
    start = Math.max(start, end);
  };

  let first = 0;
  for (let next = 0; next <= words.length; next++) {
    if (words[next]?.copied) continue;
    const run = words.slice(first, next);
    first = next + 1;
    const contentWords = run.map((word) => folded.slice(word.start, word.end)).filter(isContentWord);
    const isWhole = run.length === words.length && run.length > 0;
    if (!isWhole && (run.length < SHORTEST_COPY || contentWords.length < 2)) continue;
    cut(offsets[run[0]?.start ?? 0]);
    cut(offsets[run.at(-1)?.end ?? 0], true);
  }
  cut();
  return pieces;
}

const isContentWord = (word: string) => word.length > 1 && !stopWords.has(word);

/** Folding changes the length of a text, so `offsets` gives the original position of each folded character. */
function foldWithOffsets(text: string): { folded: string; offsets: number[] } {
  let folded = '';
  const offsets: number[] = [];
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    folded += foldText(letter);
    while (offsets.length < folded.length) offsets.push(index);
  }
  return { folded, offsets };
}
