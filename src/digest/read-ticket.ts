import { foldText } from './fold-text.js';
import { phraseKey, type Word, wordKey } from './read-words.js';
import { splitWords } from './split-words.js';

/** Past this length a ticket holds most words that an honest digest could use, so only phrases are copies. */
const LONG_TICKET = 8_000;
/** Bounds the search for words that a cut has split. */
const SEARCHED_CHARACTERS = 32_000;

/** A ticket, read once for all the digests of a plan. */
export interface TicketIndex {
  /** Its words, or each two neighbouring words if it is `long`. */
  keys: Set<number>;
  long: boolean;
  wordCount: number;
  /** The start of its folded text. */
  opening: string;
}

export function readTicket(ticket: string): TicketIndex {
  const text = foldText(ticket);
  const long = text.length > LONG_TICKET;
  const keys = new Set<number>();
  let wordCount = 0;
  let previous = 0;
  splitWords(text, (start, end) => {
    const key = wordKey(text, start, end);
    keys.add(long ? phraseKey(previous, key) : key);
    previous = key;
    wordCount++;
  });
  return { keys, long, wordCount, opening: text.slice(0, SEARCHED_CHARACTERS) };
}

/** Marks the words of a folded text that the ticket has, and the runs of them that are quotations. */
export function markCopies(text: string, words: Word[], ticket: TicketIndex): void {
  let previous: Word | undefined;
  for (const word of words) {
    if (!ticket.long) word.copied = ticket.keys.has(word.key);
    else if (previous && ticket.keys.has(phraseKey(previous.key, word.key))) {
      previous.copied = true;
      word.copied = true;
    }
    previous = word;
  }
  mendStump(text, words, ticket, 0, 1);
  mendStump(text, words, ticket, words.length - 1, -1);
  markQuotations(words, ticket);
}

/** A ticket cut in mid-word leaves a stump at the edge of the field, which would pass for a new word. */
function mendStump(text: string, words: Word[], ticket: TicketIndex, edge: number, inward: number): void {
  const stump = words[edge];
  const next = words[edge + inward];
  if (!stump || stump.copied || !next?.copied) return;
  // The search is dear, and a cut is a copy up to the stump at its other edge.
  if (words.length > 3 && !words[edge + 2 * inward]?.copied) return;
  const both = text.slice(Math.min(stump.start, next.start), Math.max(stump.end, next.end));
  stump.copied = ticket.opening.includes(both);
}

function markQuotations(words: Word[], { wordCount }: TicketIndex): void {
  // All of a short ticket, half of a middling one, or a sentence of a long one.
  const shortest = Math.min(wordCount, Math.max(8, wordCount / 2), 16);
  let start = 0;
  for (let at = 0; at <= words.length; at++) {
    if (at < words.length && words[at]?.copied) continue;
    if (at - start >= shortest) for (const word of words.slice(start, at)) word.quoted = true;
    start = at + 1;
  }
}
