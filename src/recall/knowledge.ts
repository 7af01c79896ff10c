import type { Digest } from '../digest/digest.js';
import type { Confidence } from '../signals/signal.js';

/** Names one run. Runs are keyed by scope, so two scopes may use one id. */
export interface RunKey {
  runId: string;
  /** The user or tenant. A run without one has the empty string, and takes no part in recall. */
  scope: string;
}

/** An accepted digest, as it is stored before dispatch. */
export interface StoredDigest {
  /** Names its delegation within the run. Writing a key again replaces it. */
  key: string;
  team: string;
  digest: Digest;
}

/** What the runtime recorded about a delegation. It never holds text that a specialist wrote. */
export interface Learnings {
  status: 'done' | 'failed' | 'cancelled';
  confidence?: Confidence;
  /** How many times its id was delegated in the run. */
  passes: number;
  /** Its acceptance criteria that `verify` found unmet. */
  unmet: string[];
  /** Whether a later delegation redid it. */
  superseded: boolean;
}

/** The digest that was written for an earlier task, and how its delegation ended. */
export interface KnowledgeEntry {
  kind: 'from-plan';
  runId: string;
  /** The first 16,384 characters of the ticket. */
  ticket: string;
  digest: Digest;
  /** One line: who was asked for what, on which route. */
  approach: string;
  learnings: Learnings;
  /** Milliseconds since the epoch. */
  createdAt: number;
}

/** An entry with the key and team under which it is stored. */
export interface StoredEntry {
  /** Names its delegation within the run. Writing a key again replaces it. */
  key: string;
  team: string;
  entry: KnowledgeEntry;
}

/** What to recall. */
export interface RecallQuery {
  scope: string;
  /** Default: every team of the scope. */
  team?: string;
  /** Only the entries of these runs. */
  runIds?: string[];
  /** Any text. It is never read as query syntax. */
  text: string;
  limit: number;
}

/** The ticket that some entries of a run share. */
export interface StoredTicket {
  /** Chosen by the store. Together with the scope and the text, it names the ticket. */
  id: string;
  ticket: string;
}

/** Which tickets to look among, and the embedding model whose vectors count. */
export interface VectorFilter extends Omit<RecallQuery, 'text'> {
  model: string;
}

/** Keeps digests, and what was learned from them. */
export interface KnowledgeRepository {
  /** Called before dispatch. If it rejects, nothing is dispatched. */
  saveDigests(run: RunKey, digests: StoredDigest[]): Promise<void>;
  /** In the order in which their keys were first saved. */
  listDigests(run: RunKey): Promise<StoredDigest[]>;
  /** Called when a run closes. */
  saveEntries(run: RunKey, entries: StoredEntry[]): Promise<void>;
  /** Returns the entries most similar to the text, best first. It leaves out unrelated entries and other scopes. */
  recall(query: RecallQuery): Promise<KnowledgeEntry[]>;
  /** The tickets that have no vector of this model, newest first. Only `withEmbeddings` needs this and the next two. */
  listUnembedded?(filter: VectorFilter): Promise<StoredTicket[]>;
  /** Gives each ticket its vector, in place of any that it had. A ticket that was deleted meanwhile is skipped. */
  saveVectors?(
    space: { scope: string; model: string },
    tickets: (StoredTicket & { vector: number[] })[],
  ): Promise<void>;
  /** The entries whose ticket's vector is nearest, best first, with the cosine similarity to within 0.01. */
  recallNearest?(
    filter: VectorFilter,
    vector: number[],
  ): Promise<{ entry: KnowledgeEntry; similarity: number }[]>;
  /** Removes the digests, entries and vectors of one run, or of a whole scope when `runId` is absent. */
  delete(target: { scope: string; runId?: string }): Promise<void>;
}
