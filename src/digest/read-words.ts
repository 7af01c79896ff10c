import { findStem } from './find-stem.js';
import { splitWords } from './split-words.js';

/** Stems with the same first 8 letters count as one word, such as "professional" and "professionalism". */
const KEY_LETTERS = 8;
/** Keeps a key within 30 bits, so that the keys of a 1 MB ticket need little memory. */
const KEY_MASK = 0x3fffffff;

/** A hash of the stem of the word `text[start, end)`. Every digit is included, so long ids stay distinct. */
export function wordKey(text: string, start: number, end: number): number {
  const stem = findStem(text, start, end);
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < stem; at++) {
    const code = text.charCodeAt(at);
    if (at - start < KEY_LETTERS || code <= 57) hash = Math.imul(hash ^ code, 0x01000193);
  }
  return (hash ^ (hash >>> 15)) & KEY_MASK;
}

/** A hash of two words in order. */
export function phraseKey(first: number, second: number): number {
  return (Math.imul(first, 0x9e3779b1) ^ second) & KEY_MASK;
}

/** A word of a folded text, or a pair of characters of a script without spaces. */
export interface Word {
  key: number;
  start: number;
  end: number;
  pair: boolean;
  /** The ticket has this word. `markCopies` sets this field and `quoted`. */
  copied: boolean;
  /** The word is part of a run of copied words that is long enough to be a quotation. */
  quoted: boolean;
}

export function readWords(text: string): Word[] {
  const words: Word[] = [];
  splitWords(text, (start, end, pair) => {
    words.push({ key: wordKey(text, start, end), start, end, pair, copied: false, quoted: false });
  });
  return words;
}
