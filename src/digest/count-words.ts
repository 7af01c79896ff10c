import { classifyWord } from './classify-word.js';
import type { Digest } from './digest.js';
import { foldText } from './fold-text.js';
import { isPlaceholder } from './is-placeholder.js';
import { markCopies, type TicketIndex } from './read-ticket.js';
import { readWords, type Word } from './read-words.js';

/** The words of some text of a digest, by where they come from and how much they say. */
export interface WordCount {
  /** The next three count words that the ticket lacks. */
  specific: number;
  task: number;
  filler: number;
  /** How many of the filler words are pointing words, such as "you" and "this". */
  pointing: number;
  /** Words of the ticket. Generic words count only inside a quotation. */
  copied: number;
  /** How many of the copied words are inside a quotation. */
  quoted: number;
  /** Specific words that the ticket lacks and that no earlier sentence of the digest has. */
  fresh: number;
}

export type DigestCount = ReturnType<typeof countWords>;

const SENTENCE_END = /[.!?;:]\s|[\n。]/;

/** Counts a digest's words. `handoff.to`, `id` and `inputs` are addresses, so they are left out, as placeholders are. */
export function countWords(digest: Digest, ticket: TicketIndex) {
  const seen = new Set<number>();
  const read = (texts: string[]) =>
    [...new Set(texts)].flatMap((text) => (isPlaceholder(text) ? [] : countSentences(text, ticket, seen)));
  const fields = {
    problemStatement: read([digest.problemStatement]),
    acceptanceCriteria: read(digest.acceptanceCriteria),
    decisions: read(digest.decisions),
    recalledContext: read([digest.recalledContext]),
    'handoff.deliverable': read([digest.handoff.deliverable]),
  };
  const sentences = Object.values(fields).flat();
  return {
    /** The sentences of each field. */
    fields,
    sentences,
    whole: sumCounts(sentences),
    problem: sumCounts(fields.problemStatement),
    /** Every field but the problem statement. */
    rest: sumCounts(sentences.slice(fields.problemStatement.length)),
    criteria: sumCounts(fields.acceptanceCriteria),
    /** How many different words the digest adds, filler aside. */
    distinct: seen.size,
  };
}

/** Counts each sentence of a text. `seen` holds the new words of the digest so far, and gets those of this text. */
function countSentences(given: string, ticket: TicketIndex, seen: Set<number>): WordCount[] {
  const text = foldText(given);
  const words = readWords(text);
  markCopies(text, words, ticket);
  let count = sumCounts([]);
  const sentences = [count];

  words.forEach((word, at) => {
    const gap = text.slice(words[at - 1]?.end ?? word.start, word.start);
    if (gap !== ' ' && SENTENCE_END.test(gap)) {
      count = sumCounts([]);
      sentences.push(count);
    }
    const name = classifyWord(text, word);
    if (word.quoted) count.quoted++;
    if (word.quoted || (word.copied && name === 'specific')) count.copied++;
    else if (word.copied || name === 'stop') return;
    else if (name === 'filler' || name === 'pointing') {
      count.filler++;
      if (name === 'pointing') count.pointing++;
    } else if (!word.pair || !spansKnownWords(text, words, at)) {
      count[name]++;
      if (name === 'specific' && !seen.has(word.key)) count.fresh++;
      seen.add(word.key);
    }
  });
  return sentences;
}

function sumCounts(counts: WordCount[]): WordCount {
  const total = { specific: 0, task: 0, filler: 0, pointing: 0, copied: 0, quoted: 0, fresh: 0 };
  for (const count of counts) {
    total.specific += count.specific;
    total.task += count.task;
    total.filler += count.filler;
    total.pointing += count.pointing;
    total.copied += count.copied;
    total.quoted += count.quoted;
    total.fresh += count.fresh;
  }
  return total;
}

/**
 * Whether a pair of characters overlaps a copied pair or a filler pair. Such a pair spans two known words and is
 * not new.
 */
function spansKnownWords(text: string, words: Word[], at: number): boolean {
  const { start } = words[at] as Word;
  return [-1, 1].some((step) => {
    const other = words[at + step];
    return other?.start === start + step && (other.copied || classifyWord(text, other) === 'filler');
  });
}
