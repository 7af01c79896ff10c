import { FILLER_WORDS, TASK_WORDS } from '../digest/generic-words.js';
import { groupBy } from '../values/group-by.js';
import type { KnowledgeEntry } from './knowledge.js';
import { digestTerms, recallTerms } from './recall-terms.js';

/** Recall looks for similar tasks, so a term counts for less in an entry's digest than in its ticket. */
const DIGEST_WEIGHT = 0.5;
const GENERIC_WEIGHT = 0.25;

/** Entries that share a ticket, with their terms. A recall looks each of its terms up once for all of them. */
export interface IndexedTicket {
  entries: KnowledgeEntry[];
  ticketTermCount: number;
  /** Where each term is: in the ticket, or else in the digests of the entries at these positions. */
  places: Map<string, 'ticket' | number[]>;
}

interface QueryTerm {
  text: string;
  generic: boolean;
  /** How many entries have it. */
  entryCount: number;
  score: number;
}

/** The query's terms that a ticket has, and those that only its entries' digests have, by position. */
interface TicketMatch {
  ticket: IndexedTicket;
  inTicket: QueryTerm[];
  inDigests: QueryTerm[][];
}

interface Ranked {
  entry: KnowledgeEntry;
  score: number;
}

const genericTerms = new Set([FILLER_WORDS, TASK_WORDS].flatMap((list) => recallTerms(list, Infinity)));

export function indexTicket(ticket: string, entries: KnowledgeEntry[]): IndexedTicket {
  const places: IndexedTicket['places'] = new Map();
  for (const term of recallTerms(ticket)) places.set(term, 'ticket');
  const ticketTermCount = places.size;
  for (const [position, { digest }] of entries.entries()) {
    for (const term of digestTerms(digest)) {
      const place = places.get(term);
      if (!place) places.set(term, [position]);
      else if (place !== 'ticket') place.push(position);
    }
  }
  return { entries, ticketTermCount, places };
}

/** Ranks entries that have not been indexed. */
export function rankEntries(
  text: string,
  entries: readonly KnowledgeEntry[],
  limit: number,
): KnowledgeEntry[] {
  const tickets = groupBy(entries, ({ ticket }) => ticket).map((group) =>
    indexTicket(group[0].ticket, group),
  );
  return rankIndexed(text, tickets, limit);
}

/**
 * Returns the entries most similar to the text, best first, and newest first among equals. Unrelated entries are
 * left out.
 */
export function rankIndexed(text: string, tickets: IndexedTicket[], limit: number): KnowledgeEntry[] {
  if (tickets.length === 0 || !(limit > 0)) return [];
  const terms = recallTerms(text).map((text) => ({
    text,
    generic: genericTerms.has(text),
    entryCount: 0,
    score: 0,
  }));
  const matches = tickets.map((ticket) => matchTicket(ticket, terms));

  const entryCount = tickets.reduce((total, { entries }) => total + entries.length, 0);
  for (const term of terms) {
    // Rounding makes the sums exact, so entries with the same terms in another order get the same score.
    const rarity = Math.fround(Math.log(1 + entryCount / term.entryCount));
    term.score = term.generic ? rarity * GENERIC_WEIGHT : rarity;
  }

  // If the query has specific terms, an entry must share one of them, or more than half of all its terms. A shared
  // generic word such as "check" is not enough.
  const genericThreshold = terms.some(isSpecific) ? terms.length / 2 : 0;
  const best: Ranked[] = [];
  for (const { ticket, inTicket, inDigests } of matches) {
    const ticketScore = sumScores(inTicket);
    const isTicketSpecific = inTicket.some(isSpecific);
    // The score is divided by length, because a long ticket shares some terms with any query.
    const length = Math.sqrt(terms.length + ticket.ticketTermCount);
    ticket.entries.forEach((entry, position) => {
      const inDigest = inDigests[position] ?? [];
      if (
        isTicketSpecific ||
        inTicket.length + inDigest.length > genericThreshold ||
        inDigest.some(isSpecific)
      )
        keepIfBest(
          best,
          { entry, score: (ticketScore + DIGEST_WEIGHT * sumScores(inDigest)) / length },
          limit,
        );
    });
  }
  return best.map(({ entry }) => entry);
}

/** Also adds the ticket's entries to each term's count. */
function matchTicket(ticket: IndexedTicket, terms: QueryTerm[]): TicketMatch {
  const match: TicketMatch = { ticket, inTicket: [], inDigests: [] };
  for (const term of terms) {
    const place = ticket.places.get(term.text);
    if (place === 'ticket') {
      term.entryCount += ticket.entries.length;
      match.inTicket.push(term);
    } else if (place) {
      term.entryCount += place.length;
      for (const position of place) match.inDigests[position] = [...(match.inDigests[position] ?? []), term];
    }
  }
  return match;
}

/** Inserts in order, which is much cheaper than sorting every entry for the first few. */
function keepIfBest(best: Ranked[], added: Ranked, limit: number): void {
  const isBefore = ({ score, entry }: Ranked) =>
    score > added.score || (score === added.score && entry.createdAt >= added.entry.createdAt);
  const place = best.findLastIndex(isBefore) + 1;
  if (place >= limit) return;
  best.splice(place, 0, added);
  if (best.length > limit) best.pop();
}

const isSpecific = ({ generic }: QueryTerm) => !generic;
const sumScores = (terms: QueryTerm[]) => terms.reduce((total, { score }) => total + score, 0);
