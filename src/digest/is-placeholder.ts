import { foldText } from './fold-text.js';

/** Spelled without case, spaces or punctuation: "N/A" is "na". */
const PLACEHOLDERS = `na none nil null undefined unknown empty blank nothing tba tbc tbd todo xxx placeholder string
objectobject loremipsum notapplicable notavailable notspecified notprovided tobedetermined tobedecided tobedefined
seeabove asabove seeticket seetheticket なし 特になし 未定 无 待定 없음`;
const LONGEST = 24;
/**
 * An unfilled slot of a template, or dummy text. Brackets with a comma or a colon, such as "[file, line]", describe
 * a format and are allowed.
 */
const UNFILLED =
  /^(?:(?:<|\[|\{\{|\$\{)[\w .-]{1,48}[>\]}]+|(?:insert|enter|your) [\w ]{1,32} here\.?|[\w ]{1,32} goes here\.?)$|^lorem ipsum dolor/i;
/** Two or more dummy words. A single one is allowed, because a deliverable can really be "test". */
const DUMMY_WORDS = /^(?:foo|bar|baz|blah|asdf|qwer|test(?:ing)?|123){2,}$/;
const LETTER = /[\p{L}\p{N}]/u;
const NOT_LETTERS = /[^\p{L}\p{N}]+/gu;

const placeholders = new Set(PLACEHOLDERS.split(/\s/));

/** Whether a text is blank, or only marks the place where something should have been written. */
export function isPlaceholder(text: string): boolean {
  const trimmed = text.trim();
  if (!LETTER.test(trimmed) || UNFILLED.test(trimmed)) return true;
  if (trimmed.length > LONGEST) return false;
  const letters = foldText(text).replace(NOT_LETTERS, '');
  return placeholders.has(letters) || DUMMY_WORDS.test(letters);
}
