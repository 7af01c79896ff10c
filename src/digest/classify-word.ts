import {
  FILLER_WORDS,
  FOREIGN_FILLER_WORDS,
  FOREIGN_STOP_WORDS,
  POINTING_WORDS,
  TASK_WORDS,
  UNSPACED_FILLER_WORDS,
} from './generic-words.js';
import { readWords, type Word, wordKey } from './read-words.js';
import { STOP_WORDS } from './stop-words.js';

/** How much a word says about its subject, from least to most. */
export type WordClass = 'stop' | 'pointing' | 'filler' | 'task' | 'specific';

/** Where two words share a stem, the later list decides. */
const LISTS: [WordClass, string][] = [
  ['stop', FOREIGN_STOP_WORDS],
  ['filler', `${FILLER_WORDS} ${FOREIGN_FILLER_WORDS} ${UNSPACED_FILLER_WORDS}`],
  ['task', TASK_WORDS],
  ['stop', STOP_WORDS],
  ['pointing', POINTING_WORDS],
];
const vocabulary = new Map(
  LISTS.flatMap(([name, list]) => readWords(list).map(({ key }) => [key, name] as const)),
);

/** Endings of words for a manner or a quality. Such words are often filler, and there are too many to list. */
const MANNER = /(?:[^p]ly|ness|ful|ous)$/;
/** If a word without these affixes is filler, the word is generic too: "unwise", "reconsider", "simplest". */
const AFFIXES = /^(?:un|re|over|mis)(?=.{4})|(?<=.{4})(?:ments?|ations?|ness|able|ful|ity|est)$/g;

/** A single digit, unless it is the number of a list item. */
const SMALL_NUMBER = /^\d(?![.):])/;

/** Classifies a word by the lists and by its form. Any other word counts as specific to the subject. */
export function classifyWord(text: string, word: Word): WordClass {
  const { key, start, end } = word;
  const listed = vocabulary.get(key);
  if (word.pair) return listed ?? classifyPair(text, word);
  if (listed) return listed === 'task' && isInName(text, word) ? 'specific' : listed;
  if (end - start === 1) return SMALL_NUMBER.test(text.slice(start, end + 1)) ? 'specific' : 'stop';
  if (end - start < 6 || end - start > 24) return 'specific';

  const spelled = text.slice(start, end);
  const root = spelled.replace(AFFIXES, '');
  const isGeneric = vocabulary.get(wordKey(root, 0, root.length)) === 'filler' || MANNER.test(spelled);
  return isGeneric ? 'task' : 'specific';
}

/** Hiragana is mostly grammar. */
function classifyPair(text: string, { start, end }: Word): WordClass {
  const first = isHiragana(text.charCodeAt(start));
  const second = isHiragana(text.charCodeAt(end - 1));
  if (first) return 'stop';
  return second ? 'task' : 'specific';
}

const isHiragana = (code: number) => code >= 0x3041 && code <= 0x309f;

/** Whether a word is part of a file name or an identifier. "report" is generic, but `report.csv` is specific. */
function isInName(text: string, { start, end }: Word): boolean {
  const before = text[start - 1];
  const after = text[end];
  if (before === '_' || after === '_' || before === '`') return true;
  return after === '.' && /^[a-z]{2,4}\b/.test(text.slice(end + 1, end + 6));
}
