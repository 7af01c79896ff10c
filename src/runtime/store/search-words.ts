import { foldText } from '../../digest/fold-text.js';
import { splitWords } from '../../digest/split-words.js';

/**
 * The distinct words of a ticket or a query, as `search` compares them. Stores index these words, so a change
 * here needs a migration there.
 */
export function searchWords(text: string): Set<string> {
  const folded = foldText(text);
  const words = new Set<string>();
  splitWords(folded, (start, end, pair) => {
    const word = folded.slice(start, end);
    words.add(word);
    // Scripts without spaces are split into pairs, but one character can be a word too.
    if (pair) for (const character of word) words.add(character);
  });
  // A query of only symbols must not match every run.
  return words.size === 0 && text.trim() ? words.add(text.trim()) : words;
}
