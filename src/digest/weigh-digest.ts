import { picksPart, retellsTicket } from './compare-subject.js';
import { countWords, type DigestCount, type WordCount } from './count-words.js';
import type { Digest, Rejection } from './digest.js';
import type { TicketIndex } from './read-ticket.js';

export { readTicket, type TicketIndex } from './read-ticket.js';

export interface Weight {
  rejections: Rejection[];
  substance: number;
  thin: boolean;
}

// These are measured in specific words added to the ticket. `ENOUGH` is low, because refusing an honest digest does
// more harm than accepting a thin one.
const ENOUGH = 2;
const THIN_BELOW = 3;
const HALF_SUBSTANCE = 8;

/** The fields that every specialist needs, with advice on how to fix each. */
const ADVICE = {
  problemStatement: 'Say what this specialist must find out or change, and name the things at stake.',
  acceptanceCriteria: 'Give at least one condition that can be checked on the result of this very task.',
  'handoff.deliverable': 'Say what must come back, and what it must hold.',
};
const REQUIRED_FIELDS = Object.keys(ADVICE) as (keyof typeof ADVICE)[];

const ECHO =
  'The digest repeats the ticket and adds nothing specific. Add your own thinking: what to examine, ' +
  'what you know or have decided, and criteria that can be checked on the result.';

/** Judges what a digest adds to its ticket. */
export function weighDigest(digest: Digest, ticket: TicketIndex): Weight {
  const counts = countWords(digest, ticket);
  const { fields, whole, problem } = counts;
  const score = scoreSentences(counts);
  const retold = retellsTicket(digest, counts, ticket);
  const lacking = retold || !(addsSomething(counts, score) || picksPart(digest, counts, ticket));
  const echo = retold || (lacking && isMostlyCopied(whole, ticket));

  const rejections: Rejection[] = [];
  if (echo) {
    const path = Object.entries(fields).find(([, sentences]) => sentences.some(({ copied }) => copied))?.[0];
    rejections.push({ code: 'echo', path, message: ECHO });
  }
  for (const path of REQUIRED_FIELDS) {
    const placeholder = fields[path].length === 0;
    // A problem statement such as "look into it" is refused even if the criteria are good.
    const generic = lacking ? !echo : path === 'problemStatement' && isOnlyFiller(problem);
    if (!placeholder && !generic) continue;
    const fault = placeholder ? 'is blank or a placeholder' : 'would fit any task';
    rejections.push({ code: 'empty', path, message: `${path} ${fault}. ${ADVICE[path]}` });
  }
  const added = retold ? 0 : Math.max(score, whole.fresh + whole.task / 4 - 2 * whole.filler);
  return {
    rejections,
    substance: Math.round((100 * added) / (added + HALF_SUBSTANCE)) / 100,
    thin: rejections.length === 0 && added < THIN_BELOW,
  };
}

function addsSomething(counts: DigestCount, score: number): boolean {
  const { specific, task, filler, copied } = counts.whole;
  // A digest that adds only one word is the ticket with a tag, or dummy text such as "test" in every field.
  if (specific === 0 || counts.distinct < 2) return false;
  if (score >= ENOUGH || describesWork(counts)) return true;
  // A digest with almost no filler needs less, unless it forwards the ticket. One that copies little needs only its one specific word.
  const isPlain = 2 * filler <= specific + task / 8;
  const isForwarded = counts.problem.quoted > 0 && counts.whole.fresh <= ENOUGH;
  return isPlain && ((score >= ENOUGH / 2 && !isForwarded) || copied <= 2 * specific + task / 2);
}

/**
 * Scores each sentence alone, so that filler in one does not cancel another. Filler fits any ticket, so a sentence
 * that says something new about the ticket's subject gains a point. Any other sentence outside the problem statement
 * loses one, because a single unknown word may be filler that is on no list.
 */
function scoreSentences({ sentences, fields }: DigestCount): number {
  let total = 0;
  sentences.forEach(({ fresh, task, filler, copied, quoted }, at) => {
    const doubt = at < fields.problemStatement.length ? 0 : 1;
    const isOnSubject = fresh > 0 && copied > quoted;
    total += Math.max(0, fresh + task / 4 + (isOnSubject ? 1 - filler / 4 : -doubt - filler));
  });
  return total;
}

/**
 * Whether the problem statement outweighs the generic words around it, as "Draft a polite reply that explains the
 * delay" does. Honest statements are often polite, so their own filler is ignored, except for pointing words ("this",
 * "you"). The weights come from a logistic regression on the benchmark's tuning cases.
 */
function describesWork({ problem, rest, whole }: DigestCount): boolean {
  const filler = Math.min(problem.pointing, 1) + rest.filler;
  return 4 * problem.specific + 2 * problem.task >= 3 * filler + rest.task + whole.copied;
}

/** Whether the digest copies a large part of the ticket, or has little besides copied words. */
function isMostlyCopied({ copied, filler, task, specific }: WordCount, ticket: TicketIndex): boolean {
  return copied > 0 && copied >= Math.min(4, ticket.wordCount / 2, filler + task + specific);
}

function isOnlyFiller({ copied, filler, task, specific }: WordCount): boolean {
  return filler > 0 && copied + task + specific === 0;
}
