import { stemmer } from 'stemmer';
import type { Passage } from './read-notes.js';
import { type Alias, keywords } from './search-notes.js';

/** Something in the question that the notes also know by another name, and the passage that says so. */
export type Rename = Alias & { source: Passage };

const LINK = new RegExp(
  [
    String.raw`\s(?:(?:is|are|was|were|has been|have been|got) )?(?:renamed(?: to| as)?|rebranded (?:as|to)|replaced (?:by|with)|superseded by)\s`,
    String.raw`\s(?:is|are) now (?:called|named|known as)\s(?!by |with |once|twice)|\s(?:(?:is|are) now|became) (?=\p{Lu})|\s(?:stands for|is short for)\s`,
    String.raw`[\s,]+\(?(?:formerly|previously called|also known as|aka)(?: called| known as)?\s`,
  ].join('|'),
  'u',
);
/** A sentence that supposes something, or says what a program does each time, reports no rename. */
const NOT_A_FACT =
  /\b(?:if|unless|whenever|suppose|imagine|let's say|each|every|not|never)\b|\b(?:be|gets?) (?:renamed|replaced)\b/i;
const NAME_ENDS =
  /[,;:()]|\.(?:\s|$)| (?:in|on|at|for|from|since|after|because|as|and|when|last|this|which|is|was) /;

/** Finds sentences such as "Falcon is now called Osprey" that bear on these words, and follows chains of them. */
export function findRenames(words: string[], passages: Passage[]): Rename[] {
  const pairs = passages.flatMap((source) =>
    source.text.split(/(?<=[.!?])\s/).flatMap((sentence) => {
      const [one, other] = readPair(sentence);
      return one && other
        ? [
            { one, other, source },
            { one: other, other: one, source },
          ]
        : [];
    }),
  );
  const stems = new Set(words.map((word) => stemmer(word)));
  const isAsked = (word: string) => stems.has(stemmer(word));
  const renames: Rename[] = pairs
    .filter(({ one, other }) => keywords(one).every(isAsked) && !keywords(other).every(isAsked))
    .map(({ one, other, source }) => ({ asked: one, also: other, source }));
  for (const { asked, also } of renames) {
    const isNew = (name: string) => name !== asked && !renames.some((known) => known.also === name);
    const next = pairs.find(({ one, other }) => one === also && isNew(other));
    if (next) renames.push({ asked, also: next.other, source: next.source });
  }
  return renames.slice(0, 3);
}

function readPair(sentence: string): (string | undefined)[] {
  if (NOT_A_FACT.test(sentence)) return [];
  const active =
    /\b(?:renamed|replaced|(?:switched|migrated|moved)(?: \w+){0,3} from) (?!to |by |with |as )(.{1,60}?) (?:to|with) (.+)/i.exec(
      sentence,
    );
  const [before, after] = active?.slice(1) ?? sentence.split(LINK);
  if (!before || !after) return [];
  return [toName(before.split(NAME_ENDS).at(-1)), toName(after.split(NAME_ENDS)[0])];
}

/** The capitalised words of a phrase if it has any, or else the whole of a short one. */
function toName(phrase = ''): string | undefined {
  const words = (phrase.match(/[\p{L}\p{N}][\p{L}\p{N}_-]*/gu) ?? []).filter(
    (word) => keywords(word).length > 0 && !/^project$/i.test(word),
  );
  const proper = words.filter((word) => /^\p{Lu}/u.test(word));
  const name = proper.length > 0 ? proper : words;
  return name.length > 0 && name.length <= 3 ? name.join(' ').slice(0, 60) : undefined;
}
