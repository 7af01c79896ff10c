import type { Around } from '../../runtime/functions.js';
import type { ClusterOptions } from './cluster-options.js';

/** What a worker needs besides its teams. */
export interface TeamWorkerOptions extends ClusterOptions {
  /** Reaches every function that runs on this worker. Default: the team's own. */
  context?: unknown;
  /** Wraps each call of the user's functions, inside the team's own `around`. */
  around?: Around;
  /** Specialists and coordinator functions in progress at once on this worker, over all runs. Default 1,000. */
  maxConcurrentCalls?: number;
  /** Runs kept in memory between their steps. Default: Temporal's, about 600 for each GB of heap. */
  maxCachedWorkflows?: number;
}

/** A worker that is taking work. */
export interface TeamWorker {
  readonly taskQueue: string;
  /** Settles when it has stopped: after `close`, on SIGINT or SIGTERM, or with the error that ended it. */
  readonly stopped: Promise<void>;
  /** Aborts its calls, which start again on another worker with their steps, and disconnects. */
  close(): Promise<void>;
}

/** What `startWorker` gives. */
export interface DrainableWorker extends TeamWorker {
  /** Takes no more calls, gives steps that have begun `timeoutMs` (default 20 s) to finish, and then closes. */
  drain(options?: { timeoutMs?: number }): Promise<void>;
}
