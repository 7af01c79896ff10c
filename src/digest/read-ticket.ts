import { foldText } from './fold-text.js';
import { phraseKey, type Word, wordKey } from './read-words.js';
import { splitWords } from './split-words.js';

/** A longer ticket has most of the words that an honest digest could use, so only shared phrases count as copies. */
const LONG_TICKET = 8_000;
/** How much of the ticket is searched for a word that was cut in the middle. */
const SEARCHED_CHARACTERS = 32_000;

/** A ticket, read once for all the digests of a plan. */
export interface TicketIndex {
  /** The keys of its words. If it is `long`, the keys of each two neighbouring words. */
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
  markFragment(text, words, ticket, 0, 1);
  markFragment(text, words, ticket, words.length - 1, -1);
  markQuotations(words, ticket);
}

/**
 * A field that copies part of the ticket may start or end in the middle of a word. This marks that fragment as
 * copied, so that it does not count as a new word.
 */
function markFragment(text: string, words: Word[], ticket: TicketIndex, edge: number, inward: number): void {
  const fragment = words[edge];
  const next = words[edge + inward];
  if (!fragment || fragment.copied || !next?.copied) return;
  // The search is expensive, so it runs only if the next two words are copies. In a field of three words or fewer,
  // one is enough, because the other end may be a fragment too.
  if (words.length > 3 && !words[edge + 2 * inward]?.copied) return;
  const both = text.slice(Math.min(fragment.start, next.start), Math.max(fragment.end, next.end));
  fragment.copied = ticket.opening.includes(both);
}

function markQuotations(words: Word[], { wordCount }: TicketIndex): void {
  // A quotation is all of a short ticket, half of a medium one, or 16 words of a long one.
  const shortest = Math.min(wordCount, Math.max(8, wordCount / 2), 16);
  let start = 0;
  for (let at = 0; at <= words.length; at++) {
    if (at < words.length && words[at]?.copied) continue;
    if (at - start >= shortest) for (const word of words.slice(start, at)) word.quoted = true;
    start = at + 1;
  }
}
