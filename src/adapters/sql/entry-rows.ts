import type { KnowledgeEntry, StoredEntry } from '../../recall/knowledge.js';
import { groupBy } from '../../values/group-by.js';
import { parseStored } from './parse-stored.js';
import { toKey } from './to-key.js';

/** The entries of a run mostly share one ticket, which may be a megabyte: it is stored apart, and once. */
export function groupByTicket(entries: StoredEntry[]) {
  const lastOfEachKey = [...new Map(entries.map((stored) => [stored.key, stored])).values()];
  return groupBy(lastOfEachKey, ({ entry }) => entry.ticket).map((group) => {
    const { ticket } = group[0].entry;
    return { key: toKey(ticket), json: JSON.stringify(ticket), group };
  });
}

export function encodeEntry(entry: KnowledgeEntry): string {
  return JSON.stringify({ ...entry, ticket: '' });
}

/** One row for each ticket, with its entries as a JSON array. */
export interface TicketRow {
  ticket: string;
  entries: string;
}

export function toEntries(rows: TicketRow[]): KnowledgeEntry[] {
  return rows.flatMap((row) => {
    const ticket: string = parseStored(row.ticket);
    return parseStored<KnowledgeEntry[]>(row.entries).map((entry) => ({ ...entry, ticket }));
  });
}
