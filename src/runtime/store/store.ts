import type { Status } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { KnowledgeRepository, RunKey } from '../../recall/knowledge.js';
import type { Json } from '../../values/json.js';

/** Where runs and what was learned from them are kept. */
export interface Store {
  journal: Journal;
  knowledge: KnowledgeRepository;
  /** Needed only on Temporal, which passes large values by reference. */
  payloads?: PayloadRepository;
  /** Needed only to answer, steer or cancel a run through its handle. */
  commands?: CommandRepository;
}

/** An answer, correction or cancellation that waits for its run's holder. It is JSON, and opaque to a store. */
export interface StoredCommand extends RunKey {
  id: string;
  command: Json;
}

/** Keeps commands until they are taken. Anyone may write here, without a lease. `journal.delete` removes a run's. */
export interface CommandRepository {
  /** Adding the same `id` again changes nothing. Throws `run-not-found`. */
  add(command: StoredCommand): Promise<void>;
  /** The commands of these runs, or of all runs of these teams, oldest first. It is one query. */
  list(filter: { runs: RunKey[] } | { teams: string[] }): Promise<StoredCommand[]>;
  /** Does nothing if the command is not there. */
  remove(run: RunKey, id: string): Promise<void>;
}

/** Keeps a run's large values. `journal.delete` removes them with the run. */
export interface PayloadRepository {
  /** May be called again with the same key and data, and before the run is created. */
  put(run: RunKey, key: string, data: Uint8Array): Promise<void>;
  get(run: RunKey, key: string): Promise<Uint8Array | undefined>;
}

/** One thing that arrived at a run. It is JSON, and opaque to a store. */
export interface JournalEntry {
  type: string;
}

/** `running` covers a run whose process has died, until it is resumed. */
export type RunStatus = 'running' | Status;

/** What a store is told of a new run. */
export interface NewRun extends RunKey {
  team: string;
  /** The start of the ticket, for lists. */
  title: string;
  /** Milliseconds since the epoch. */
  createdAt: number;
  /** The run option of that name. */
  metadata?: Json;
  /** The conversation that the run is a turn of. */
  thread?: string;
  /** The whole ticket. Only a journal that has `search` is given it, and no summary holds it. */
  ticket?: string;
}

/** A run as a list shows it. */
export interface RunSummary extends Omit<NewRun, 'ticket'> {
  status: RunStatus;
  /** The `at` of its last event, or `createdAt`. */
  updatedAt: number;
}

/** What one append adds, whole or not at all. */
export interface Batch {
  entries: JournalEntry[];
  events: RunEvent[];
  /** Present when the run's status changes. */
  status?: RunStatus;
  /** How many entries the run has before this batch. An `idempotent` journal uses it to recognize a repeat. */
  position?: number;
  /** Another batch may have this `position`. An `idempotent` journal then throws `run-locked` for a repeat. */
  refuseRepeat?: true;
}

/** Which runs `search` finds. A run must match every field that is given. */
export interface RunFilter {
  scope?: string;
  runId?: string;
  team?: string;
  thread?: string;
  status?: RunStatus;
  /** Whether the run is `running` with no live lease. */
  stalled?: boolean;
  /** Words that the ticket must all have, in any order and letter case. */
  text?: string;
  /** Only runs that have ended, with an `updatedAt` before this time. A waiting run has not ended. */
  endedBefore?: number;
  /** Only runs that come after this one in the list. */
  after?: Pick<RunSummary, 'createdAt' | 'scope' | 'runId'>;
  limit: number;
}

/** A run that `search` found. */
export interface ListedRun extends RunSummary {
  /** It is `running`, but nobody holds it. */
  stalled: boolean;
}

/** The last event of a run that a reader has. */
export interface EventCursor extends RunKey {
  afterSeq: number;
}

/** A run's status, and its events past a cursor, as they were at one moment. */
export interface RunUpdate extends RunKey {
  status: RunStatus;
  events: RunEvent[];
}

/** The right to drive one run. */
export interface Lease extends RunKey {
  /** Differs for each holder. */
  token: string;
  /** How long it lasts unless an append renews it. Absent if it lasts until it is released. */
  ttlMs?: number;
}

/**
 * Keeps each run's entries and events in order. It may keep the values it is given, which are never
 * changed afterwards, but what it returns must be safe for the caller to change.
 */
export interface Journal {
  /**
   * Adds a `running` run with its first batch, and leases it. Throws `run-exists`.
   * For a run with a `thread` it throws `thread-busy` if another of that scope, team and thread is `running`.
   */
  create(run: NewRun, first: Batch, token?: string): Promise<Lease>;
  /**
   * Says that a write can be repeated when its reply was lost. `create` with the same `token` then returns the
   * same lease, and `append` with a `position` that the same lease has already written adds nothing.
   * Without it, the runtime takes a new lease and reads the entries back before it repeats a write.
   */
  idempotent?: true;
  /** Throws `run-not-found`, or `run-locked` while another lease is alive. */
  acquire(run: RunKey): Promise<Lease>;
  /** Renews the lease, also with an empty batch. Throws `run-locked` if it was released or taken over. */
  append(lease: Lease, batch: Batch): Promise<void>;
  /** Does nothing if the lease is no longer held. */
  release(lease: Lease): Promise<void>;
  find(run: RunKey): Promise<RunSummary | undefined>;
  /** Newest first. Every scope, unless one is given. */
  list(filter?: { scope?: string; limit?: number }): Promise<RunSummary[]>;
  /** Newest first, then by scope and id. Needed by `listRuns`, `deleteRuns`, `describe` and `supervise`. */
  search?(filter: RunFilter): Promise<ListedRun[]>;
  /** One update for each run that exists, in one query. Needed to follow a run by its handle. */
  poll?(cursors: EventCursor[]): Promise<RunUpdate[]>;
  /** Empty for an unknown run. */
  readEntries(run: RunKey): Promise<JournalEntry[]>;
  /** Those whose `seq` is greater than `afterSeq`. Empty for an unknown run. */
  readEvents(run: RunKey, afterSeq?: number): Promise<RunEvent[]>;
  /** Removes one run, or a whole scope when `runId` is absent. Throws `run-locked`, and removes nothing, while one is leased. */
  delete(target: { scope: string; runId?: string }): Promise<void>;
}

/**
 * A store that wraps another keeps, under this key, a function that wraps any store in the same way. The command
 * uses its own store in place of a team's, and calls it so that the team keeps its embeddings.
 */
export const WRAP_STORE = Symbol.for('xstate-signalbox.wrap-store');
