import type {
  KnowledgeEntry,
  KnowledgeRepository,
  RecallQuery,
  StoredTicket,
} from '../../recall/knowledge.js';
import { fingerprint } from '../../values/json.js';
import { loadSdk } from './load-sdk.js';
import type { Space, TicketEmbedder } from './ticket-embedder.js';

/** How many older tickets one recall gives a vector, and how many go to the model at once. */
const TICKETS_PER_RECALL = 64;
const TICKETS_PER_CALL = 16;
/** More entries than the runs of a few matches have. */
const ALL_ENTRIES = 1000;
/** Likeness is 0 for an unrelated ticket and 1 for the same ticket. */
const MIN_LIKENESS = 0.3;
/** What the best match by words adds to its likeness. The second adds half of it, the third a third. */
const WORDS_BONUS = 0.1;

export type VectorKnowledge = Required<KnowledgeRepository>;
type Filter = Omit<RecallQuery, 'text'>;

/** The members of a knowledge repository that change when it has an embedding model. */
export function recallByMeaning(
  knowledge: VectorKnowledge,
  embedder: TicketEmbedder,
): Partial<KnowledgeRepository> {
  const scopesCatchingUp = new Set<string>();

  /** Returns whether the model gave the vectors. */
  async function embed(scope: string, space: Space, tickets: StoredTicket[]): Promise<boolean> {
    const texts = tickets.map(({ ticket }) => ticket);
    const vectors = await embedder.embedStored(texts, space);
    if (!vectors) return false;
    const embedded = tickets.map((ticket, index) => ({ ...ticket, vector: vectors[index] as number[] }));
    await knowledge.saveVectors({ scope, model: space.name }, embedded);
    return true;
  }

  /** Stops at the first failure. A later recall finds what is left. */
  async function embedMissing(filter: Filter, space: Space): Promise<void> {
    const missing = await knowledge.listUnembedded({ ...filter, model: space.name });
    while (missing.length > 0) {
      const tickets = missing.splice(0, TICKETS_PER_CALL);
      if (await embed(filter.scope, space, tickets)) continue;
      // One ticket that the model refuses must not keep the others from their vectors for good.
      for (const ticket of tickets)
        if (tickets.length > 1 && !embedder.hasTimedOut) await embed(filter.scope, space, [ticket]);
      return;
    }
  }

  /** One recall of a scope does this at a time, or runs that start together would all embed the same tickets. */
  async function catchUp(filter: Filter, space: Space): Promise<void> {
    if (scopesCatchingUp.has(filter.scope)) return;
    scopesCatchingUp.add(filter.scope);
    try {
      await embedMissing({ ...filter, limit: TICKETS_PER_RECALL }, space);
    } finally {
      scopesCatchingUp.delete(filter.scope);
    }
  }

  async function recall(query: RecallQuery): Promise<KnowledgeEntry[]> {
    const { text, ...filter } = query;
    const byWords = await knowledge.recall(query);
    if (filter.scope === '' || text.trim() === '' || !(filter.limit > 0)) return byWords;
    const embedded = await embedder.embedQuery(text);
    if (!embedded) return byWords;

    const { vector, space } = embedded;
    const runIds = [...new Set(byWords.map(({ runId }) => runId))];
    // The matches by words need vectors to be ranked with the rest, however old they are.
    await embedMissing({ ...filter, runIds }, space);
    await catchUp(filter, space);

    const toLikeness = await likenessScale(vector, space);
    const findNearest = async (among: Filter): Promise<Match[]> =>
      (await knowledge.recallNearest({ ...among, model: space.name }, vector)).map(
        ({ entry, similarity }) => ({
          entry,
          likeness: toLikeness(similarity),
        }),
      );
    const related = (await findNearest(filter)).filter(({ likeness }) => likeness >= MIN_LIKENESS);
    const measured = await findNearest({ ...filter, runIds, limit: ALL_ENTRIES });
    return mergeMatches(related, byWords, measured).slice(0, filter.limit);
  }

  return {
    recall,
    async saveEntries(run, entries) {
      await knowledge.saveEntries(run, entries);
      const space = run.scope !== '' && (await embedder.space());
      if (space) await embedMissing({ scope: run.scope, runIds: [run.runId], limit: entries.length }, space);
    },
    delete(target) {
      embedder.forget();
      return knowledge.delete(target);
    },
  };
}

interface Match {
  entry: KnowledgeEntry;
  likeness: number;
}

/** Likeness starts at the text's similarity to the references. Their median ignores one that is related by chance. */
async function likenessScale(vector: number[], { references }: Space) {
  const { cosineSimilarity } = await loadSdk();
  const similarities = references.map((reference) => cosineSimilarity(vector, reference));
  const unrelated = similarities.sort((a, b) => a - b)[similarities.length >> 1] ?? 0;
  // A model that cannot tell the text from the references says nothing about it.
  return (similarity: number) => (unrelated > 0.99 ? 0 : (similarity - unrelated) / (1 - unrelated));
}

/** Best first. A match by words that has no vector is ranked high, so that it is not lost. */
function mergeMatches(related: Match[], byWords: KnowledgeEntry[], measured: Match[]): KnowledgeEntry[] {
  const byEntry = (matches: Match[]) => new Map(matches.map((match) => [fingerprint(match.entry), match]));
  const [merged, known] = [byEntry(related), byEntry([...related, ...measured])];
  for (const [index, entry] of byWords.entries()) {
    const key = fingerprint(entry);
    merged.set(key, { entry, likeness: (known.get(key)?.likeness ?? 1) + WORDS_BONUS / (index + 1) });
  }
  return [...merged.values()].sort((a, b) => b.likeness - a.likeness).map(({ entry }) => entry);
}
