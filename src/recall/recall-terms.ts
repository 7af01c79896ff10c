import type { Digest } from '../digest/digest.js';
import { findStem } from '../digest/find-stem.js';
import { foldText } from '../digest/fold-text.js';
import { splitWords } from '../digest/split-words.js';
import { STOP_WORDS } from '../digest/stop-words.js';

/** Only the start of a text is read. A task names its subject early, and the rest is usually pasted material. */
const READ_CHARACTERS = 16_384;
/** Longer than any word or hash, and short enough for any full-text index. */
const LONGEST_TERM = 64;
const TICKET_TERMS = 128;
const DIGEST_TERMS = 64;

/** Pairs of hiragana are mostly particles and verb endings. */
const JAPANESE_GRAMMAR = /^\p{sc=Hira}+$/u;

const stopWords = new Set(STOP_WORDS.split(/\s+/));

/**
 * The first `max` distinct search terms of a text: folded, stemmed and without stop words. A term holds
 * only letters (with their marks) and digits, so it is never query syntax. Stores index these terms, so
 * a change here needs a migration there.
 */
export function recallTerms(text: string, max = TICKET_TERMS): string[] {
  const folded = foldText(text.slice(0, READ_CHARACTERS));
  const terms = new Set<string>();
  splitWords(folded, (start, end, pair) => {
    if (terms.size >= max) return;
    const word = folded.slice(start, Math.min(end, start + LONGEST_TERM));
    if (pair) {
      if (!JAPANESE_GRAMMAR.test(word) || word === folded) terms.add(word);
    } else if (word.length > 1 && !stopWords.has(word)) {
      terms.add(word.slice(0, findStem(word, 0, word.length)));
    }
  });
  return [...terms];
}

export function digestTerms({ problemStatement, handoff, acceptanceCriteria, decisions }: Digest): string[] {
  const brief = [problemStatement, handoff.deliverable, ...acceptanceCriteria, ...decisions].join('\n');
  return recallTerms(brief, DIGEST_TERMS);
}
