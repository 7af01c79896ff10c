import { classifyWord } from './classify-word.js';
import { countWords, type DigestCount } from './count-words.js';
import type { Digest } from './digest.js';
import { foldText } from './fold-text.js';
import { markCopies, type TicketIndex } from './read-ticket.js';
import { readWords } from './read-words.js';

/** How many specific words a paraphrase may add by chance, because no list holds all generic words. */
const SPARE_WORDS = 2;

/** "The user wants", "the customer is asking", "the task is to". */
const REPORTED_SPEECH =
  /\b(?:user|customer|client|requester|they|task|goal|request|ticket) (?:want|need|ask|request|require|would|wish|report|say|state|seek|is\b|has\b)/;
const STARTS_NEXT_PART = /^\s*(?:\p{P}|(?:and|or|then|y|e|et|und) )/u;
const LABEL = /^\p{L}+:/u;

/**
 * Whether the digest only reports what the ticket says ("The user wants..."), and its criteria are filler. Without
 * such a phrase, words cannot tell a paraphrase from an honest statement, so that is left to a policy.
 */
export function retellsTicket(digest: Digest, counts: DigestCount, ticket: TicketIndex): boolean {
  const { problem, criteria, rest } = counts;
  if (ticket.long || criteria.filler === 0 || rest.fresh > SPARE_WORDS) return false;

  const text = foldText(digest.problemStatement);
  // A statement may report the ticket first and then say what to do, so its last sentence decides.
  const sentences = text.trim().split(/[.!?;]\s/);
  if (!REPORTED_SPEECH.test(sentences.at(-1) ?? '') || statesSomething(digest, ticket)) return false;
  // A paraphrase exchanges words, so it adds about as many as it drops. It also keeps some.
  const { kept, dropped } = compareSubject(text, ticket);
  return kept.length > 0 && problem.fresh <= Math.min(kept.length, dropped) + SPARE_WORDS;
}

/** Whether a criterion, decision or fact names something that the ticket lacks, as "The refund id is correct" does. */
function statesSomething(digest: Digest, ticket: TicketIndex): boolean {
  // Here the customer is only the ticket's author, so "The customer is satisfied" names nothing.
  const acceptanceCriteria = digest.acceptanceCriteria.map((one) => one.replace(/customer/gi, 'user'));
  const { fields } = countWords({ ...digest, acceptanceCriteria }, ticket);
  const stated = [...fields.acceptanceCriteria, ...fields.decisions, ...fields.recalledContext];
  return stated.some(({ specific, filler }) => specific > 0 && specific >= filler);
}

/**
 * Whether the digest picks one part of the ticket, and says in its own words what must come back. Such a digest may
 * have no new specific word, because the choice is what the coordinator adds.
 */
export function picksPart(digest: Digest, { problem, rest }: DigestCount, ticket: TicketIndex): boolean {
  const { problemStatement, acceptanceCriteria, handoff } = digest;
  const text = foldText(problemStatement);
  if (problem.copied === 0 || REPORTED_SPEECH.test(text) || isCutShort(text, ticket)) return false;
  if (!acceptanceCriteria.some((one) => one !== problemStatement && hasOwnWord(one, ticket))) return false;

  const { kept, dropped } = compareSubject(text, ticket);
  const asked = keysOf(foldText([...acceptanceCriteria, handoff.deliverable].join('\n')));
  const concrete = rest.specific + (kept.some((key) => asked.has(key)) ? 1 : 0);
  // A ticket with only one part has nothing to leave out, so there the other fields must add a specific word.
  const narrows = dropped > 0 || (rest.specific > 0 && problem.quoted === 0);
  return narrows && concrete > 0 && concrete >= rest.filler;
}

/** Returns the ticket's specific words that a folded text keeps, and how many it drops. */
function compareSubject(text: string, { opening }: TicketIndex) {
  const specific = readWords(opening).filter((word) => classifyWord(opening, word) === 'specific');
  const subject = new Set(specific.map(({ key }) => key));
  const kept = [...keysOf(text)].filter((key) => subject.has(key));
  return { kept, dropped: subject.size - kept.length };
}

const keysOf = (text: string) => new Set(readWords(text).map(({ key }) => key));

/** Whether a folded text is the start of the ticket and stops in the middle of a clause. */
function isCutShort(text: string, ticket: TicketIndex): boolean {
  const opening = ticket.opening.trimStart();
  const start = text.slice(0, readWords(text).at(-1)?.end).trimStart();
  return opening.startsWith(start) && !STARTS_NEXT_PART.test(opening.slice(start.length));
}

/** A label such as "Check:" before a piece of the ticket does not make it the coordinator's own. */
function hasOwnWord(criterion: string, ticket: TicketIndex): boolean {
  const text = foldText(criterion).replace(LABEL, '');
  const words = readWords(text);
  markCopies(text, words, ticket);
  return words.some(({ copied }) => !copied);
}
