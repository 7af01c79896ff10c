import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import type { CallRequest, FromCall, ToCall } from '../../runtime/core/commands.js';
import type { RunRequest } from '../../runtime/runner/backend.js';
import type { StoredRun } from '../../runtime/store/read-journal.js';
import type { Batch, Lease } from '../../runtime/store/store.js';
import type { Reason } from '../../values/error.js';

// What clients, workflows and workers say to each other. Histories hold all of it. When an activity's
// arguments change, it gets a new name, so that a worker never runs one that an older workflow scheduled.

export const WORKFLOW = 'signalboxRun';
export const REPORT_SIGNAL = 'report';
export const COMMAND_SIGNAL = 'command';
export const FEED_QUERY = 'feed';
/** Marks the entry with which a workflow takes a run, so that a local `resume` leaves the run alone. */
export const BACKEND = 'temporal';

/** An activity that is silent for this long has lost its worker. */
export const HEARTBEAT_TIMEOUT_MS = 10_000;
export const HEARTBEAT_INTERVAL_MS = 2000;

/** Calls wait for commits, so on one queue enough of them would take every slot and wait forever. */
export const callQueueOf = (taskQueue: string) => `${taskQueue}/calls`;

export interface HistoryLimits {
  events: number;
  megabytes: number;
  signals: number;
}

/** Temporal ends a workflow at 51,200 events or 50 MB, and takes no signal after the 10,000th. */
export const HISTORY_LIMITS: HistoryLimits = { events: 40_000, megabytes: 40, signals: 9000 };

/** One workflow drives a run until it ends or waits. */
export interface RunInput {
  run: RunKey;
  team: string;
  /** Where the store keeps the `RunRequest`. A worker that cannot find it does not share the client's store. */
  opening: string[];
  /** The request starts a run, so opening it takes no lease. */
  isNew: boolean;
  cancelled: boolean;
  /** Recorded, so that a history still replays once a release has changed them. */
  limits: HistoryLimits;
}

/** The event that ends a workflow. It is not in the store if the store is what failed. */
export type LastEvent = Extract<RunEvent, { outcome: Outcome }>;

export interface RunResult {
  /** The `seq` of the last event from before this workflow. */
  after: number;
  /** The `seq` of the last event before `last`. */
  upTo: number;
  last: LastEvent;
}

/** What a workflow has published: the events from `after` to `upTo`, which the store has, except for progress. */
export interface Feed {
  after: number;
  upTo: number;
  progress: RunEvent[];
}

/** Part of one side of a call's conversation. `from` counts the earlier messages, so that a repeat shows. */
export interface Mail<Message> {
  call: string;
  from: number;
  messages: Message[];
}

/** What a call has said, and the private task queue on which its worker can be reached. */
export interface Report extends Mail<FromCall> {
  mailbox: string;
}

export interface Opened {
  request: RunRequest;
  stored?: StoredRun;
  lease?: Lease;
  /** Whether a commit may be a local activity. That needs a journal that can refuse a repeat. */
  commitsLocally: boolean;
}

export interface Commit {
  /** Absent for the batch that creates the run. */
  lease: Lease | undefined;
  /** The token for the lease of a new run, the same on each try. */
  token: string;
  batch: Batch;
}

export interface Committed {
  /** The lease to go on with, which a retry may have changed. Once the run has ended there is none. */
  lease?: Lease;
  /** A workflow task that Temporal never recorded has stored entries that the workflow does not know. */
  isBehind?: true;
}

export interface JournalActivities {
  openRun(input: RunInput): Promise<Opened>;
  /** Takes the run again, for a workflow that is behind its journal. */
  reopenRun(input: RunInput): Promise<Opened>;
  commitBatch(commit: Commit): Promise<Committed>;
  release(lease: Lease): Promise<void>;
  removeCommand(run: RunKey, id: string): Promise<void>;
}

export interface CallOrder {
  call: string;
  team: string;
  request: CallRequest;
  lease: Lease;
}

export interface CallActivities {
  /** Returns what the call has said since its last report. */
  runCall(order: CallOrder): Promise<Report>;
}

export interface LocalCallActivities {
  /** Returns the call's last message, or nothing if the call needs one of the team's own functions. */
  runLocalCall(order: CallOrder): Promise<FromCall | undefined>;
}

export interface MailboxActivities {
  deliver(mail: Mail<ToCall>): Promise<void>;
  abort(order: { call: string; reason: Reason }): Promise<void>;
}

/** The messages that are new to a receiver who has had `count`. */
export const unseen = <Message>({ from, messages }: Mail<Message>, count: number): Message[] =>
  messages.slice(count - from);
