import type { Budget } from '../../machines/budget.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Route } from '../../routes/route.js';
import type { Json } from '../../values/json.js';
import type { Clock } from '../clock.js';
import type { CallRequest, EffectActor, FromCall, ToCall } from '../core/commands.js';
import type { RunConfig } from '../core/entry.js';
import type { StoredRun } from '../store/read-journal.js';
import type { Batch, StoredCommand } from '../store/store.js';

/** What a runner is asked to do: start a run, or go on with a stored one. */
export type RunRequest = { start: RunConfig } | { resume: ResumeRequest };

export interface ResumeRequest {
  answers: Record<string, Json>;
  budget?: Budget;
  maxRoute?: Route;
  commands?: StoredCommand[];
  /** A supervisor found the run without a holder. */
  recovery?: true;
}

/** A call in progress. */
export interface Call {
  tell(message: ToCall): void;
}

/** How a backend reaches its runner. */
export interface RunControls {
  cancel(): void;
  /** The same command may come any number of times. */
  command(command: StoredCommand): void;
  /** Starts nothing new, lets steps finish for `timeoutMs`, and gives the run up. */
  suspend(timeoutMs: number): void;
  /** The store has failed for good, or the lease is lost. */
  halt(error: unknown): void;
}

/** Where a run lives: in this process, or in a Temporal workflow. The runner does all its I/O through it. */
export interface Backend {
  /** Stored with the run, so that another kind of backend leaves it alone. Absent for a plain process. */
  readonly name?: string;
  readonly clock: Clock;
  /** Resolves when the run may use the CPU again. */
  nextTurn(): Promise<void>;
  /** Takes the lease and reads the journal of a run to resume. For a new run it gives nothing. */
  open(controls: RunControls): Promise<StoredRun | undefined>;
  /** Stores a batch whole, exactly once. The first batch of a new run creates it. Commits never overlap. */
  commit(batch: Batch): Promise<void>;
  /** Removes a stored command that the journal now has. It never throws. */
  removeCommand(id: string): void;
  /** `actor` is for a backend that can run a specialist's own logic beneath it. */
  startCall(request: CallRequest, hear: (message: FromCall) => void, actor: EffectActor): Call;
  /** Gives stored events, and progress, to the run's listeners. It never throws. */
  publish(events: RunEvent[]): void;
  /** Gives up the lease. It never rejects, and may be called twice. */
  close(): Promise<void>;
}
