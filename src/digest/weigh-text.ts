import { classifyWord } from './classify-word.js';
import { foldText } from './fold-text.js';
import { markCopies, type TicketIndex } from './read-ticket.js';
import { readWords, type Word } from './read-words.js';

/** The score of a word that is not in the ticket. Only its first use in the digest counts. */
const WORD_SCORE = { task: 0.25, broad: 0.6, specific: 1 };
/**
 * Added for a clause that says something specific about the ticket's subject. Filler fits any ticket, so it never
 * does that.
 */
const SUBJECT_BONUS = 0.6;
/**
 * Subtracted from a clause that does not mention the subject, because one unknown word may be filler that is on no
 * list. Each listed filler word in a clause lowers its score further.
 */
const CLAUSE_PENALTY = 0.75;
const FILLER_PENALTY = 0.45;

/** The scores and word counts of some text of a digest. */
export interface TextWeight {
  /** The score of the clauses that mention the ticket's subject. */
  onSubject: number;
  /** The score of the other clauses. They may be new thinking, or filler that is on no list. */
  offSubject: number;
  /** Of the words that are not in the ticket, how many are filler, generic task words, and specific words. */
  filler: number;
  task: number;
  specific: number;
  /** How many of the filler words are pointing words, such as "you" and "this". */
  pointing: number;
  /** How many words are copied from the ticket. Generic words count only inside a quotation. */
  copied: number;
}

export function noWeight(): TextWeight {
  return { onSubject: 0, offSubject: 0, filler: 0, task: 0, specific: 0, pointing: 0, copied: 0 };
}

/**
 * Adds one string of a digest to `weight`. `seen` holds the words that the digest has already used, so that a
 * repeated word adds no score.
 */
export function weighText(given: string, ticket: TicketIndex, seen: Set<number>, weight: TextWeight): void {
  const text = foldText(given);
  const words = readWords(text);
  markCopies(text, words, ticket);
  let clause = openClause();

  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    if (at > 0 && startsClause(text, words[at - 1] as Word, word)) {
      closeClause(clause, weight);
      clause = openClause();
    }
    const name = classifyWord(text, word);
    const filler = name === 'filler' || name === 'pointing';
    if (word.quoted) weight.copied++;
    else if (name === 'stop') continue;
    else if (word.copied) {
      if (filler || name === 'task') continue;
      weight.copied++;
      clause.onSubject = true;
    } else if (filler) {
      if (name === 'pointing') weight.pointing++;
      weight.filler++;
      clause.filler++;
    } else if (!word.pair || !spansKnownWords(text, words, at)) {
      weight[name === 'task' ? 'task' : 'specific']++;
      if (name !== 'task') clause.hasSpecific = true;
      if (seen.has(word.key)) continue;
      seen.add(word.key);
      clause.score += WORD_SCORE[name];
    }
  }
  closeClause(clause, weight);
}

interface Clause {
  score: number;
  filler: number;
  onSubject: boolean;
  hasSpecific: boolean;
}

function openClause(): Clause {
  return { score: 0, filler: 0, onSubject: false, hasSpecific: false };
}

function closeClause({ score, filler, onSubject, hasSpecific }: Clause, weight: TextWeight): void {
  const penalty = filler * FILLER_PENALTY;
  if (onSubject && hasSpecific) weight.onSubject += Math.max(0, score + SUBJECT_BONUS - penalty / 2);
  else weight.offSubject += Math.max(0, score - CLAUSE_PENALTY - penalty);
}

const CLAUSE_END = /[.!?;:]\s|[\n。]/;

function startsClause(text: string, previous: Word, word: Word): boolean {
  const gap = word.start - previous.end;
  if (gap <= 0 || (gap === 1 && text[previous.end] === ' ')) return false;
  return CLAUSE_END.test(text.slice(previous.end, word.start));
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
