import type {
  KnowledgeEntry,
  KnowledgeRepository,
  RecallQuery,
  RunKey,
  StoredDigest,
  StoredEntry,
} from '../../recall/knowledge.js';
import { nearestTickets, packVector } from '../../recall/nearest-tickets.js';
import { type IndexedTicket, indexTicket, rankIndexed } from '../../recall/rank-entries.js';
import { groupBy } from '../../values/group-by.js';
import { clone } from '../../values/json.js';

/** The entries of a run that share a team and a ticket. */
interface Ticket {
  runId: string;
  team: string;
  ticket: string;
  entries: KnowledgeEntry[];
  /** From the first recall that needs it. */
  indexed?: IndexedTicket;
  embedded?: { model: string; vector: Int8Array };
}

interface Learned {
  digests: StoredDigest[];
  entries: StoredEntry[];
  tickets: Ticket[];
}

export function memoryKnowledge(): KnowledgeRepository {
  const scopes = new Map<string, Map<string, Learned>>();

  function learnedBy({ scope, runId }: RunKey): Learned {
    const runs = scopes.get(scope) ?? new Map<string, Learned>();
    const run = runs.get(runId) ?? { digests: [], entries: [], tickets: [] };
    scopes.set(scope, runs.set(runId, run));
    return run;
  }

  /** Oldest first. */
  function listTickets({ scope, team, runIds }: Omit<RecallQuery, 'text'>): Ticket[] {
    const tickets: Ticket[] = [];
    for (const [runId, run] of scopes.get(scope) ?? []) {
      if (runIds?.includes(runId) === false) continue;
      for (const ticket of run.tickets) if ((team ?? ticket.team) === ticket.team) tickets.push(ticket);
    }
    return tickets;
  }

  return {
    async saveDigests(run, digests) {
      const learned = learnedBy(run);
      learned.digests = replaceByKey(learned.digests, digests);
    },
    listDigests: async ({ scope, runId }) => clone(scopes.get(scope)?.get(runId)?.digests ?? []),
    async saveEntries(run, entries) {
      const learned = learnedBy(run);
      learned.entries = replaceByKey(learned.entries, entries);
      if (run.scope !== '') learned.tickets = toTickets(run.runId, learned.entries);
    },
    async recall(query) {
      const tickets = listTickets(query).map((each) => {
        each.indexed ??= indexTicket(each.ticket, each.entries);
        return each.indexed;
      });
      return clone(rankIndexed(query.text, tickets, query.limit));
    },
    async saveVectors({ scope, model }, tickets) {
      for (const { id, ticket, vector } of tickets) {
        for (const stored of scopes.get(scope)?.get(id)?.tickets ?? [])
          if (stored.ticket === ticket) stored.embedded = { model, vector: packVector(vector) };
      }
    },
    listUnembedded: async (filter) =>
      listTickets(filter)
        .filter(({ embedded }) => embedded?.model !== filter.model)
        .reverse()
        .slice(0, filter.limit)
        .map(({ runId, ticket }) => ({ id: runId, ticket })),
    async recallNearest(filter, vector) {
      const nearest = nearestTickets<KnowledgeEntry[]>(vector, filter.limit);
      for (const { embedded, entries } of listTickets(filter).reverse())
        if (embedded?.model === filter.model) nearest.add(entries, embedded.vector);
      const found = nearest.best.flatMap(({ ticket, similarity }) =>
        ticket.map((entry) => ({ entry, similarity })),
      );
      return clone(found.slice(0, filter.limit));
    },
    async delete({ scope, runId }) {
      const runs = scopes.get(scope);
      if (runId !== undefined) runs?.delete(runId);
      if (runId === undefined || runs?.size === 0) scopes.delete(scope);
    },
  };
}

function toTickets(runId: string, entries: StoredEntry[]): Ticket[] {
  return groupBy(entries, ({ team }) => team)
    .flatMap((ofTeam) => groupBy(ofTeam, ({ entry }) => entry.ticket))
    .map((group) => ({
      runId,
      team: group[0].team,
      ticket: group[0].entry.ticket,
      entries: group.map(({ entry }) => entry),
    }));
}

function replaceByKey<Item extends { key: string }>(old: Item[], added: Item[]): Item[] {
  return [...new Map([...old, ...added].map((item) => [item.key, item])).values()];
}
