import type { KnowledgeRepository, RunKey } from '../../digest/knowledge.js';
import type { Status } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';

/** Where runs and what was learned from them are kept. */
export interface Store {
  journal: Journal;
  knowledge: KnowledgeRepository;
  /** Needed only on Temporal, which passes large values by reference. */
  payloads?: PayloadRepository;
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
}

/** A run as a list shows it. */
export interface RunSummary extends NewRun {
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
  position?: number;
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
  /** Adds a `running` run with its first batch, and leases it. Throws `run-exists`. */
  create(run: NewRun, first: Batch, token?: string): Promise<Lease>;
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
  /** Empty for an unknown run. */
  readEntries(run: RunKey): Promise<JournalEntry[]>;
  /** Those whose `seq` is greater than `afterSeq`. Empty for an unknown run. */
  readEvents(run: RunKey, afterSeq?: number): Promise<RunEvent[]>;
  /** Removes one run, or a whole scope when `runId` is absent. Throws `run-locked`, and removes nothing, while one is leased. */
  delete(target: { scope: string; runId?: string }): Promise<void>;
}
