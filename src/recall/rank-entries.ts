import { FILLER_WORDS, TASK_WORDS } from '../digest/generic-words.js';
import type { KnowledgeEntry } from './knowledge.js';
import { digestTerms, recallTerms } from './recall-terms.js';

/** The question is how a like task was briefed, so a term counts for more in the ticket than in the digest. */
const DIGEST_WEIGHT = 0.5;
const GENERIC_WEIGHT = 0.25;

/** An entry's terms. The entries of a run share one `ticket` set, so a recall matches it once. */
interface Indexed {
  ticket: Set<string>;
  digestOnly: string[];
}

/** A term of the text that entries are compared with. */
interface Sought {
  generic: boolean;
  /** How many entries have it. */
  holders: number;
  worth: number;
}

/** What one ticket has in common with the text, for all the entries that hold it. */
interface TicketMatch {
  shared: Sought[];
  terms: number;
  entries: number;
  worth: number;
}

const indexed = new WeakMap<KnowledgeEntry, Indexed>();
const genericTerms = new Set([FILLER_WORDS, TASK_WORDS].flatMap((list) => recallTerms(list, Infinity)));

/** The entries most like the text, best first, and newest first among equals. None that is unlike it. */
export function rankEntries(
  text: string,
  entries: readonly KnowledgeEntry[],
  limit: number,
): KnowledgeEntry[] {
  if (entries.length === 0 || !(limit > 0)) return [];
  const sought = new Map<string, Sought>(
    recallTerms(text).map((term) => [term, { generic: genericTerms.has(term), holders: 0, worth: 0 }]),
  );
  const tickets = new Map<Set<string>, TicketMatch>();
  const readTickets = new Map<string, Set<string>>();
  const matches = entries.map((entry) => {
    const index = indexed.get(entry) ?? indexEntry(entry, readTickets);
    let ticket = tickets.get(index.ticket);
    if (!ticket) {
      ticket = { shared: findShared(index.ticket, sought), terms: index.ticket.size, entries: 0, worth: 0 };
      tickets.set(index.ticket, ticket);
    }
    ticket.entries++;
    const shared = findShared(index.digestOnly, sought);
    for (const term of shared) term.holders++;
    return { entry, ticket, shared };
  });

  for (const ticket of tickets.values()) for (const term of ticket.shared) term.holders += ticket.entries;
  for (const term of sought.values()) {
    // Rounded so that sums are exact, and equals tie whatever the order of their terms.
    const rarity = Math.fround(Math.log(1 + entries.length / term.holders));
    term.worth = term.generic ? rarity * GENERIC_WEIGHT : rarity;
  }
  for (const ticket of tickets.values()) ticket.worth = sumWorth(ticket.shared);

  // To share "check" or "report" is no likeness, unless the text has nothing better to go by.
  const fewGeneric = [...sought.values()].some(isSpecific) ? sought.size / 2 : 0;
  return matches
    .filter(
      ({ ticket, shared }) =>
        ticket.shared.length + shared.length > fewGeneric ||
        ticket.shared.some(isSpecific) ||
        shared.some(isSpecific),
    )
    .map(({ entry, ticket, shared }) => ({
      entry,
      // A long ticket shares some terms with anything.
      score: (ticket.worth + DIGEST_WEIGHT * sumWorth(shared)) / Math.sqrt(sought.size + ticket.terms),
    }))
    .sort((a, b) => b.score - a.score || b.entry.createdAt - a.entry.createdAt)
    .slice(0, limit)
    .map(({ entry }) => entry);
}

function findShared(terms: Iterable<string>, sought: Map<string, Sought>): Sought[] {
  const shared: Sought[] = [];
  for (const term of terms) {
    const found = sought.get(term);
    if (found) shared.push(found);
  }
  return shared;
}

const isSpecific = ({ generic }: Sought) => !generic;
const sumWorth = (terms: Sought[]) => terms.reduce((total, { worth }) => total + worth, 0);

function indexEntry(entry: KnowledgeEntry, readTickets: Map<string, Set<string>>): Indexed {
  const ticket = readTickets.get(entry.ticket) ?? new Set(recallTerms(entry.ticket));
  readTickets.set(entry.ticket, ticket);
  const index = { ticket, digestOnly: digestTerms(entry.digest).filter((term) => !ticket.has(term)) };
  indexed.set(entry, index);
  return index;
}
