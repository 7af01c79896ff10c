import { classifyWord } from '../../digest/classify-word.js';
import type { Digest } from '../../digest/digest.js';
import { foldText } from '../../digest/fold-text.js';
import { readWords } from '../../digest/read-words.js';
import { clip } from '../../values/clip.js';
import { SignalboxError } from '../../values/error.js';
import { loadSdk } from './load-sdk.js';

/** Sentences that fit any task. */
const GENERIC = [
  'The task is completed successfully',
  'The answer is accurate and complete',
  "The user's request is satisfied",
  'The problem is resolved',
  'The result is clear, helpful and of high quality',
  'Everything works as expected',
  'The question is answered',
  'All requirements are met',
  'The analysis is thorough',
  'The customer is happy',
  'The goal is achieved',
  'It is implemented correctly',
  'The advice is relevant and appropriate',
  'It is well written and professional',
  'Nothing is missing',
  'Use your best judgment',
];

/** Sentences of the same form that say something. Any criterion is somewhat like a generic one, and these show how much. */
const CONCRETE = [
  'Each item has a date and an id',
  'It is under 200 words',
  'At least three sources are cited',
  'The file and line are named',
  'The amount is given in euros',
  'The tests pass on Linux',
  'Rows are sorted by size',
  'A link is included',
  'The status code is returned',
  'No two entries overlap',
  'The top five are listed',
  'The log message is quoted',
  'The output is valid JSON',
  'It takes less than ten minutes',
  'The old version is kept',
  'Do not contact the supplier',
];

// Models differ widely in how similar they find unrelated texts. So these are on a scale from 0, for the ticket's
// similarity to the concrete examples, to 1 for the same text.
/** A sentence of the problem statement that is this similar to the ticket retells it. */
const RETELLS = 0.45;
/** An honest criterion is about the ticket's subject too, so any other sentence must be closer. */
const REPEATS = 0.8;
/** A sentence is generic if it is this much closer to a generic example than to any concrete one. */
const GENERIC_MARGIN = 0.15;

/** With the examples this makes at most 96 texts, which common providers take in one request. */
const MAX_TEXTS = 32;
/** Small models read little more than this, and the meaning of a longer text is blurred. */
const MAX_CHARS = 500;
/** A shorter deliverable only names the result, as "A report" does, and is not compared. */
const DELIVERABLE_CHARS = 60;

const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;

/**
 * Whether each sentence of a digest is either the ticket in other words or generic. It calls `embed` once, and needs
 * a vector for each text.
 */
export async function addsNoMeaning(
  digest: Digest,
  ticket: string,
  embed: (texts: string[]) => Promise<number[][]>,
): Promise<boolean> {
  const { cosineSimilarity } = await loadSdk();
  const { deliverable } = digest.handoff;
  const problem = toSentences([digest.problemStatement]);
  const others = toSentences([
    ...digest.acceptanceCriteria,
    ...digest.decisions,
    digest.recalledContext,
    deliverable.length > DELIVERABLE_CHARS ? deliverable : '',
  ]);
  const sentences = [...problem.slice(0, MAX_TEXTS / 2), ...others.slice(0, MAX_TEXTS / 2)];
  const passages = toPassages(ticket);
  if (passages.length === 0) return false;

  const vectors = [...(await embed([...GENERIC, ...CONCRETE, ...passages, ...sentences]))];
  const generic = vectors.splice(0, GENERIC.length);
  const concrete = vectors.splice(0, CONCRETE.length);
  const asked = vectors.splice(0, passages.length);

  const baselines = asked.flatMap((passage) => concrete.map((one) => cosineSimilarity(passage, one)));
  const unrelated = baselines.reduce((sum, one) => sum + one) / baselines.length;
  if (unrelated > 0.999)
    throw new SignalboxError('invalid-output', 'The embedding model gave every text the same vector.');
  const nearest = (vector: number[], group: number[][]) =>
    (Math.max(...group.map((one) => cosineSimilarity(vector, one))) - unrelated) / (1 - unrelated);

  return vectors.every((vector, at) => {
    if (nearest(vector, asked) > (at < Math.min(problem.length, MAX_TEXTS / 2) ? RETELLS : REPEATS))
      return true;
    const margin = nearest(vector, generic) - nearest(vector, concrete);
    // Where the model is unsure, as it is about words that it does not know, the gate's word lists decide.
    return margin > GENERIC_MARGIN || (margin >= 0 && isListedFiller(sentences[at] ?? ''));
  });
}

function isListedFiller(sentence: string): boolean {
  const text = foldText(sentence);
  const classes = readWords(text).map((word) => classifyWord(text, word));
  return classes.includes('filler') && !classes.includes('specific');
}

function toSentences(texts: string[]): string[] {
  const sentences = texts.flatMap((text) => text.split(SENTENCE_END)).filter((one) => /\p{L}/u.test(one));
  return [...new Set(sentences.map((sentence) => clip(sentence.trim(), MAX_CHARS)))];
}

/** The ticket's opening, and then its sentences. A long ticket often asks at its end, so both ends are kept. */
function toPassages(ticket: string): string[] {
  const sentences = toSentences([ticket]);
  const half = MAX_TEXTS / 2;
  const opening = clip(ticket.trim(), MAX_CHARS);
  return [...new Set([opening, ...sentences.slice(0, half - 1), ...sentences.slice(-half)])].filter(Boolean);
}
