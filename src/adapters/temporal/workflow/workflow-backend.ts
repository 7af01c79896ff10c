import { ActivityFailure, CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { RunEvent } from '../../../machines/run-event.js';
import type { CallRequest, FromCall } from '../../../runtime/core/commands.js';
import type { Backend, Call, RunControls } from '../../../runtime/runner/backend.js';
import type { StoredRun } from '../../../runtime/store/read-journal.js';
import type { Batch, Lease, StoredCommand } from '../../../runtime/store/store.js';
import { SignalboxError, toReason } from '../../../values/error.js';
import {
  BACKEND,
  type Feed,
  type LastEvent,
  type Opened,
  type Report,
  type RunInput,
  type RunResult,
} from '../protocol.js';
import { ActivityGate } from './activity-gate.js';
import { checkHistory } from './check-history.js';
import { journal } from './journal.js';
import { RemoteCall } from './remote-call.js';
import { WorkflowClock } from './workflow-clock.js';

/** A call that has outlived this many workers may be what kills them. */
const MAX_LOSSES = 5;

/** A run in a workflow: its commits and calls are activities, on whichever worker is free. */
export class WorkflowBackend implements Backend {
  readonly name = BACKEND;
  readonly clock = new WorkflowClock();
  readonly #input: RunInput;
  readonly #gate = new ActivityGate();
  readonly #calls = new Map<string, RemoteCall>();
  readonly #losses = new Map<string, number>();
  readonly #unfinished: Promise<unknown>[] = [];
  readonly #feed: Feed = { after: 0, upTo: 0, progress: [] };
  #opened: Opened | undefined;
  #controls: RunControls | undefined;
  #cancelled: boolean;
  #lease: Lease | undefined;
  #reports = 0;
  #committing: Promise<unknown> | undefined;
  #last: LastEvent | undefined;
  #closing: Promise<void> | undefined;

  constructor(input: RunInput) {
    this.#input = input;
    this.#cancelled = input.cancelled;
  }

  /** Takes what the store said of the run, before the runner opens it. */
  take(opened: Opened): void {
    this.#opened = opened;
    this.#lease = opened.lease;
    this.#feed.after = this.#feed.upTo = opened.stored?.lastEvent?.seq ?? 0;
  }

  /** Temporal already shares a worker between its workflows. */
  async nextTurn(): Promise<void> {}

  async open(controls: RunControls): Promise<StoredRun | undefined> {
    this.#controls = controls;
    if (this.#cancelled) controls.cancel();
    return this.#opened?.stored;
  }

  async commit(batch: Batch): Promise<void> {
    const tooLong = this.#checkHistory();
    if (tooLong) throw tooLong;
    const committing = CancellationScope.nonCancellable(() => this.#commit(batch));
    this.#committing = committing;
    await committing;
  }

  removeCommand(id: string): void {
    this.#unfinished.push(CancellationScope.nonCancellable(() => journal.removeCommand(this.#input.run, id)));
  }

  startCall(request: CallRequest, hear: (message: FromCall) => void): Call {
    const id = `${workflowInfo().runId}/${this.#calls.size}`;
    const call = new RemoteCall(
      { call: id, team: this.#input.team, request, lease: this.#lease as Lease },
      {
        gate: this.#gate,
        hear,
        lose: (cause) => hear(this.#afterLoss(request.job, cause)),
        waitFor: (work) => this.#unfinished.push(work.catch(() => {})),
      },
    );
    this.#calls.set(id, call);
    return call;
  }

  publish(events: RunEvent[]): void {
    for (const event of events) {
      if (event.type === 'progress') this.#feed.progress.push(event);
      if ('outcome' in event) this.#last = event;
      else this.#feed.upTo = event.seq;
    }
  }

  close(): Promise<void> {
    this.#closing ??= CancellationScope.nonCancellable(async () => {
      await Promise.allSettled([this.#committing, ...this.#unfinished]);
      if (this.#lease) await journal.release(this.#lease);
    });
    return this.#closing;
  }

  cancel(): void {
    this.#cancelled = true;
    this.#controls?.cancel();
  }

  /** A command that comes before the run is open stays in the store, and a worker sends it again. */
  command(command: StoredCommand): void {
    this.#controls?.command(command);
  }

  receive(report: Report): void {
    this.#reports++;
    this.#calls.get(report.call)?.receive(report);
    const tooLong = this.#checkHistory();
    if (tooLong) this.#controls?.halt(tooLong);
  }

  feed(afterSeq: number): Feed {
    return { ...this.#feed, progress: this.#feed.progress.filter(({ seq }) => seq > afterSeq) };
  }

  result(): RunResult {
    if (!this.#last) throw new SignalboxError('stalled', 'The run ended without an outcome.');
    return { after: this.#feed.after, upTo: this.#feed.upTo, last: this.#last };
  }

  async #commit(batch: Batch): Promise<void> {
    const { lease } = await journal.commitBatch({ lease: this.#lease, token: workflowInfo().runId, batch });
    this.#lease = lease;
  }

  #afterLoss(job: string, error: unknown): FromCall {
    const losses = (this.#losses.get(job) ?? 0) + 1;
    this.#losses.set(job, losses);
    if (losses < MAX_LOSSES) return { type: 'lost' };
    const cause = toReason(error instanceof ActivityFailure ? error.cause : error, '').message;
    const message = `The call lost its worker ${MAX_LOSSES} times. The last cause: ${cause}`;
    return { type: 'failed', error: { code: 'worker-lost', message }, retryable: false };
  }

  #checkHistory(): SignalboxError | undefined {
    const { historyLength, historySize } = workflowInfo();
    const used = { events: historyLength, megabytes: historySize / 2 ** 20, signals: this.#reports };
    return checkHistory(used, this.#input.limits);
  }
}
