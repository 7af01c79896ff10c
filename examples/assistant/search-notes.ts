import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import type { Passage } from './read-notes.js';

/** A passage that was found. The best is number 1. */
export interface Match extends Passage {
  number: number;
  /** The share of the question's weight that the passage and its headings cover, from 0 to 1. */
  coverage: number;
  /** Coverage, plus how much its headings and its whole note are about the question. */
  score: number;
  /** The words of the question that its whole note lacks. */
  lacks: string[];
}

/** Another word for something in the question. */
export interface Alias {
  asked: string;
  also: string;
}

const COMMON = new Set(
  `a about again am an and any are as at be been by can could d did do does for from get go had has have he her his how i
  if in into is it its know ll long m many me much my need note notes now of often on or our please re s say she should so
  t tell that the their them then there these they this to us use used ve was we were what when where which who whom whose
  why will with would you your`.split(/\s+/),
);
/** These name the kind of answer that is wanted, which an answer seldom repeats: "which day?", "on Thursdays". */
const KINDS =
  /^(?:day|date|time|year|month|number|phone|amount|name|kind|type|person|place|cost|price|reason)s?$/;
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** The words that carry meaning, without case or accents. */
export function keywords(text: string): string[] {
  const runs =
    text
      .toLowerCase()
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  // Scripts without spaces need the segmenter, which is too slow to use on everything.
  const words = runs.flatMap((run) =>
    /[\u0e00-\u9fff]/.test(run) ? [...segmenter.segment(run)].map(({ segment }) => segment) : run,
  );
  return words.filter((word) => !COMMON.has(word) && !/^\p{sc=Hiragana}{1,2}$/u.test(word));
}

/** Where one word of the question was found, under any of its names. */
interface Term {
  word: string;
  weight: number;
  /** MiniSearch's relevance, by the index of each passage that has the word. */
  relevance: Map<number, number>;
  /** The passages that have it in a heading or in the name of their file. */
  titled: Set<number>;
  /** How many passages of each file have it. */
  hits: Map<string, number>;
}

/**
 * Ranks every passage that has one of the words. A `wide` search forgives spelling, and gives half credit for
 * a word that stands elsewhere in the same note.
 */
export function searchNotes(passages: Passage[], words: string[], aliases: Alias[], wide: boolean) {
  const terms = findTerms(passages, words, aliases, wide);
  const sum = (value: (term: Term) => number) => terms.reduce((total, term) => total + value(term), 0);
  const share = (credit: (term: Term) => number) =>
    sum((term) => term.weight * credit(term)) / sum((term) => term.weight);
  const sizes = countByFile(passages);

  const found = passages.flatMap((passage, id) => {
    const relevance = sum((term) => term.relevance.get(id) ?? 0);
    if (relevance === 0) return [];
    const coverage = share((term) =>
      term.relevance.has(id) ? 1 : wide && term.hits.has(passage.file) ? 0.5 : 0,
    );
    const title = share((term) => Number(term.titled.has(id)));
    // A note about a subject keeps coming back to it. A long note that mentions it once counts for little.
    const subject = share((term) => {
      const hits = term.hits.get(passage.file) ?? 0;
      return hits / (hits + 1 + (sizes.get(passage.file) ?? 0) / 20);
    });
    const score = coverage + title / 2 + subject;
    const lacks = terms.flatMap(({ word, hits }) => (hits.has(passage.file) || KINDS.test(word) ? [] : word));
    return [{ relevance, match: { ...passage, lacks, coverage: round(coverage), score: round(score) } }];
  });
  return found
    .sort((a, b) => b.match.score - a.match.score || b.relevance - a.relevance)
    .map(({ match }) => match);
}

function findTerms(passages: Passage[], words: string[], aliases: Alias[], wide: boolean): Term[] {
  const index = new MiniSearch({
    fields: ['text', 'heading', 'file'],
    tokenize: keywords,
    processTerm: stemmer,
  });
  index.addAll(passages.map((passage, id) => ({ ...passage, id, file: passage.file.replace(/\.\w+$/, '') })));
  const fuzzy = (term: string) => wide && term.length > 4 && !/\d/.test(term) && 0.2;
  const prefix = (term: string) => wide && term.length > 3;

  return words.map((word) => {
    const others = aliases.filter(({ asked }) =>
      keywords(asked).some((part) => stemmer(part) === stemmer(word)),
    );
    const search = (fields?: string[]) =>
      [word, ...others.map(({ also }) => also)].flatMap((query) =>
        index.search(query, { fuzzy, prefix, combineWith: 'AND', ...(fields && { fields }) }),
      );
    const relevance = new Map<number, number>(search().map(({ id, score }) => [id, score]));
    // Rare words weigh most, and a word that the notes never use weighs most of all.
    const rarity = Math.log(1 + passages.length / (relevance.size + 1));
    return {
      word,
      weight: KINDS.test(word) ? rarity / 5 : rarity,
      relevance,
      titled: new Set(search(['heading', 'file']).map(({ id }) => id)),
      hits: countByFile(passages.filter((_, id) => relevance.has(id))),
    };
  });
}

function countByFile(passages: Passage[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { file } of passages) counts.set(file, (counts.get(file) ?? 0) + 1);
  return counts;
}

const round = (value: number) => Math.round(100 * value) / 100;
