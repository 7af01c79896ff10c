import { classifyWord } from './classify-word.js';
import { foldText } from './fold-text.js';
import { markCopies, type TicketIndex } from './read-ticket.js';
import { readWords, type Word } from './read-words.js';

/** What a word that the ticket lacks is worth, the first time that the digest uses it. */
const WORTH = { task: 0.25, broad: 0.6, specific: 1 };
/** Filler is written without a look at the ticket, so it never says anything specific of its subject. */
const SUBJECT_BONUS = 0.6;
/** One odd word in a clause is what unlisted filler looks like, the more so beside listed filler. */
const CLAUSE_DOUBT = 0.75;
const FILLER_DOUBT = 0.45;

/** What some text of a digest holds. */
export interface TextWeight {
  /** The worth of its clauses that work in the ticket's subject. */
  onSubject: number;
  /** The worth of its other clauses, which may be new thinking or filler that no list has. */
  offSubject: number;
  /** How many of its own words are filler, how many are plain task words, and how many are neither. */
  filler: number;
  task: number;
  specific: number;
  /** How many of the filler words only point: "you", "this". */
  pointing: number;
  /** How many words are the ticket's, but for generic ones that it shares by chance. */
  copied: number;
}

export function noWeight(): TextWeight {
  return { onSubject: 0, offSubject: 0, filler: 0, task: 0, specific: 0, pointing: 0, copied: 0 };
}

/**
 * Adds one string of a digest to `weight`. `seen` holds the words that the digest has used already:
 * saying a thing twice adds nothing.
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
    } else if (!word.pair || !isSeam(text, words, at)) {
      weight[name === 'task' ? 'task' : 'specific']++;
      if (name !== 'task') clause.hasSpecific = true;
      if (seen.has(word.key)) continue;
      seen.add(word.key);
      clause.worth += WORTH[name];
    }
  }
  closeClause(clause, weight);
}

interface Clause {
  worth: number;
  filler: number;
  onSubject: boolean;
  hasSpecific: boolean;
}

function openClause(): Clause {
  return { worth: 0, filler: 0, onSubject: false, hasSpecific: false };
}

function closeClause({ worth, filler, onSubject, hasSpecific }: Clause, weight: TextWeight): void {
  const doubt = filler * FILLER_DOUBT;
  if (onSubject && hasSpecific) weight.onSubject += Math.max(0, worth + SUBJECT_BONUS - doubt / 2);
  else weight.offSubject += Math.max(0, worth - CLAUSE_DOUBT - doubt);
}

const CLAUSE_END = /[.!?;:]\s|[\n。]/;

function startsClause(text: string, previous: Word, word: Word): boolean {
  const gap = word.start - previous.end;
  if (gap <= 0 || (gap === 1 && text[previous.end] === ' ')) return false;
  return CLAUSE_END.test(text.slice(previous.end, word.start));
}

/** A pair of characters that overlaps a copied or filler pair only joins two old words. */
function isSeam(text: string, words: Word[], at: number): boolean {
  const { start } = words[at] as Word;
  return [-1, 1].some((step) => {
    const other = words[at + step];
    return other?.start === start + step && (other.copied || classifyWord(text, other) === 'filler');
  });
}
