import { FILLER_WORDS, TASK_WORDS } from '../digest/generic-words.js';
import type { KnowledgeEntry } from './knowledge.js';
import { digestTerms, recallTerms } from './recall-terms.js';

/** Recall looks for similar tasks, so a term counts for less in an entry's digest than in its ticket. */
const DIGEST_WEIGHT = 0.5;
const GENERIC_WEIGHT = 0.25;

/** An entry's terms. The entries of a run share one `ticket` set, so a recall matches it once. */
interface Indexed {
  ticket: Set<string>;
  digestOnly: string[];
}

/** A term of the query. */
interface QueryTerm {
  generic: boolean;
  /** How many entries have it. */
  entryCount: number;
  score: number;
}

/** The terms that one ticket shares with the query. All entries with that ticket use the same match. */
interface TicketMatch {
  shared: QueryTerm[];
  terms: number;
  entries: number;
  score: number;
}

const indexed = new WeakMap<KnowledgeEntry, Indexed>();
const genericTerms = new Set([FILLER_WORDS, TASK_WORDS].flatMap((list) => recallTerms(list, Infinity)));

/**
 * Returns the entries most similar to the text, best first, and newest first among equals. Unrelated entries are
 * left out.
 */
export function rankEntries(
  text: string,
  entries: readonly KnowledgeEntry[],
  limit: number,
): KnowledgeEntry[] {
  if (entries.length === 0 || !(limit > 0)) return [];
  const queryTerms = new Map<string, QueryTerm>(
    recallTerms(text).map((term) => [term, { generic: genericTerms.has(term), entryCount: 0, score: 0 }]),
  );
  const tickets = new Map<Set<string>, TicketMatch>();
  const readTickets = new Map<string, Set<string>>();
  const matches = entries.map((entry) => {
    const index = indexed.get(entry) ?? indexEntry(entry, readTickets);
    let ticket = tickets.get(index.ticket);
    if (!ticket) {
      ticket = {
        shared: findShared(index.ticket, queryTerms),
        terms: index.ticket.size,
        entries: 0,
        score: 0,
      };
      tickets.set(index.ticket, ticket);
    }
    ticket.entries++;
    const shared = findShared(index.digestOnly, queryTerms);
    for (const term of shared) term.entryCount++;
    return { entry, ticket, shared };
  });

  for (const ticket of tickets.values()) for (const term of ticket.shared) term.entryCount += ticket.entries;
  for (const term of queryTerms.values()) {
    // Rounding makes the sums exact, so entries with the same terms in another order get the same score.
    const rarity = Math.fround(Math.log(1 + entries.length / term.entryCount));
    term.score = term.generic ? rarity * GENERIC_WEIGHT : rarity;
  }
  for (const ticket of tickets.values()) ticket.score = sumScores(ticket.shared);

  // If the query has specific terms, an entry must share one of them, or more than half of all its terms. A shared
  // generic word such as "check" is not enough.
  const genericThreshold = [...queryTerms.values()].some(isSpecific) ? queryTerms.size / 2 : 0;
  return matches
    .filter(
      ({ ticket, shared }) =>
        ticket.shared.length + shared.length > genericThreshold ||
        ticket.shared.some(isSpecific) ||
        shared.some(isSpecific),
    )
    .map(({ entry, ticket, shared }) => ({
      entry,
      // The score is divided by length, because a long ticket shares some terms with any query.
      score: (ticket.score + DIGEST_WEIGHT * sumScores(shared)) / Math.sqrt(queryTerms.size + ticket.terms),
    }))
    .sort((a, b) => b.score - a.score || b.entry.createdAt - a.entry.createdAt)
    .slice(0, limit)
    .map(({ entry }) => entry);
}

function findShared(terms: Iterable<string>, queryTerms: Map<string, QueryTerm>): QueryTerm[] {
  const shared: QueryTerm[] = [];
  for (const term of terms) {
    const found = queryTerms.get(term);
    if (found) shared.push(found);
  }
  return shared;
}

const isSpecific = ({ generic }: QueryTerm) => !generic;
const sumScores = (terms: QueryTerm[]) => terms.reduce((total, { score }) => total + score, 0);

function indexEntry(entry: KnowledgeEntry, readTickets: Map<string, Set<string>>): Indexed {
  const ticket = readTickets.get(entry.ticket) ?? new Set(recallTerms(entry.ticket));
  readTickets.set(entry.ticket, ticket);
  const index = { ticket, digestOnly: digestTerms(entry.digest).filter((term) => !ticket.has(term)) };
  indexed.set(entry, index);
  return index;
}
