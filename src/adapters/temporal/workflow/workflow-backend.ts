import { ActivityFailure, CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { RunEvent } from '../../../machines/run-event.js';
import { type CallRequest, type FromCall, usesStore } from '../../../runtime/core/commands.js';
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
import { tryLocally } from './local-activities.js';
import { RemoteCall } from './remote-call.js';
import { WorkflowClock } from './workflow-clock.js';

/** A call that has outlived this many workers may be what kills them. */
const MAX_LOSSES = 5;

/**
 * A run in a workflow: its commits and calls are activities, on whichever worker is free. While no call is in
 * progress, those that need only the store are local activities.
 *
 * A local activity runs before Temporal records its workflow task. If that task is lost, the next one comes to
 * another batch than the one that was stored. The commit notices this, and the run goes on from its journal.
 * That repeats no work, because every call had ended and the stored batch has its result.
 */
export class WorkflowBackend implements Backend {
  readonly name = BACKEND;
  readonly clock = new WorkflowClock();
  readonly #input: RunInput;
  readonly #gate = new ActivityGate();
  readonly #calls = new Map<string, RemoteCall>();
  readonly #inProgress = new Set<string>();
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
  #hasRealCall = false;
  #isBehindJournal = false;

  constructor(input: RunInput) {
    this.#input = input;
    this.#cancelled = input.cancelled;
  }

  /** The runner has stopped for this reason, and another must open the run. */
  get isBehindJournal(): boolean {
    return this.#isBehindJournal;
  }

  /** Takes what the store said of the run, before a runner opens it. */
  take(opened: Opened): void {
    const { seq = 0, type } = opened.stored?.lastEvent ?? {};
    if (!this.#opened) this.#feed.after = seq;
    // The runner publishes the last event of a finished run.
    this.#feed.upTo = type === 'run.finished' ? seq - 1 : seq;
    this.#opened = opened;
    this.#lease = opened.lease;
    this.#closing = undefined;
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
    // A team without a `synthesize` gets the default one. Only a worker knows which it is.
    const mayBeBuiltIn = usesStore(request.effect) || request.effect.name === 'synthesize';
    const call = new RemoteCall(
      { call: id, team: this.#input.team, request, lease: this.#lease as Lease },
      {
        gate: this.#gate,
        triesLocally: mayBeBuiltIn && this.#inProgress.size === 0,
        hear,
        lose: (cause) => hear(this.#afterLoss(request.job, cause)),
        settle: () => this.#inProgress.delete(id),
        waitFor: (work) => this.#waitForAbort(`${id}/abort`, work),
      },
    );
    this.#calls.set(id, call);
    this.#inProgress.add(id);
    this.#hasRealCall ||= !mayBeBuiltIn;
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
    const commit = { lease: this.#lease, token: workflowInfo().runId, batch };
    const committed =
      this.#mayCommitLocally(batch) && (await tryLocally((local) => local.commitBatch(commit)));
    const { lease, isBehind } = committed || (await journal.commitBatch(commit));
    this.#lease = lease;
    if (!isBehind) return;
    this.#isBehindJournal = true;
    throw new SignalboxError('store-failed', 'The journal is ahead of the workflow.');
  }

  #mayCommitLocally({ position, status = 'running' }: Batch): boolean {
    if (!this.#opened?.commitsLocally || this.#inProgress.size > 0 || position === undefined) return false;
    // Once a run waits, others may take it. And a task that both created and ended a run could not tell, when it
    // is tried again, that the run is its own. A real call means that the first task is recorded.
    return status === 'running' || (status !== 'waiting' && this.#hasRealCall);
  }

  /** A local activity would hold the abort back, so the abort counts as in progress. */
  #waitForAbort(id: string, sending: Promise<unknown>): void {
    this.#inProgress.add(id);
    this.#unfinished.push(sending.catch(() => {}).then(() => this.#inProgress.delete(id)));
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
