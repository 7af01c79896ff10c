import { type Stop, stop } from '../../machines/coordinator-context.js';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { isUrgent } from '../../signals/signal.js';
import { type Reason, SignalboxError, toReason } from '../../values/error.js';
import { clone } from '../../values/json.js';
import {
  type CallRequest,
  type Command,
  endsCall,
  type FromCall,
  NOT_NEEDED,
  usesStore,
} from '../core/commands.js';
import { Core, type Step } from '../core/core.js';
import type { Entry, EntryBody } from '../core/entry.js';
import type { Inspect } from '../run-options.js';
import type { StoredRun } from '../store/read-journal.js';
import type { RunStatus, StoredCommand } from '../store/store.js';
import type { Backend, Call, RunRequest } from './backend.js';
import { CommandIntake } from './command-intake.js';
import { firstEntries } from './first-entries.js';
import { CANCELLED, readAppEvent } from './read-app-event.js';
import { Timers } from './timers.js';

/** What has been applied and is not stored yet, and what may happen only once it is. */
interface Pending {
  entries: Entry[];
  events: RunEvent[];
  status?: RunStatus;
  afterCommit: (() => void)[];
  /** The ids of the stored commands that these entries take. */
  commandIds: string[];
}

/** A call that the core has asked for. It has no `handle` until its batch is stored. */
interface OpenCall {
  request: CallRequest;
  handle?: Call;
  aborted?: true;
}

/** How many event numbers `progress` reserves at a time. */
const RESERVED_SEQS = 1000;

const nothingPending = (): Pending => ({ entries: [], events: [], afterCommit: [], commandIds: [] });

const SUSPENDED = stop(
  'failed',
  'suspended',
  'This process is shutting down. The run is stored, and another can resume it.',
);

/** Runs until the run ends or waits. Rejects for the caller's mistake. */
export async function runUntilSettled(
  backend: Backend,
  request: RunRequest,
  inspect?: Inspect,
): Promise<Outcome> {
  await backend.nextTurn();
  return new Promise((resolve, reject) =>
    new Runner(backend, new Core().start(inspect), { resolve, reject }).open(request),
  );
}

/**
 * The live side of a run. Everything from outside joins one queue. In each turn the runner
 * 1. applies what has arrived to the core, which gives events and commands;
 * 2. stores the entries together with those events;
 * 3. publishes the events;
 * 4. carries out the commands. Only aborts and timers do not wait for the store.
 */
export class Runner {
  readonly #backend: Backend;
  readonly #core: Core;
  /** Absent for `team.logic`, which stays alive while it waits, and tells the app through its machine. */
  readonly #caller: { resolve(outcome: Outcome): void; reject(error: unknown): void } | undefined;
  readonly #timers: Timers;
  readonly #intake: CommandIntake;
  readonly #calls = new Map<string, OpenCall>();
  readonly #progress = new Map<string, string>();
  #queue: (() => void)[] = [];
  #pending = nothingPending();
  /** Stored events that are published only after the lease is given back. */
  #lastEvents: RunEvent[] = [];
  #state: 'opening' | 'live' | 'closed' = 'opening';
  #scheduled = false;
  #committing = false;
  /** The app has sent something that must be applied before the next call starts. */
  #interrupted = false;
  #suspending = false;
  #position = 0;
  #at = 0;
  #seq = { last: 0, published: 0, reserved: 0 };

  constructor(
    backend: Backend,
    core: Core,
    caller?: { resolve(outcome: Outcome): void; reject(error: unknown): void },
  ) {
    this.#backend = backend;
    this.#core = core;
    this.#caller = caller;
    this.#timers = new Timers(backend.clock);
    this.#intake = new CommandIntake(core);
    core.onStrayCommand = () => this.#state !== 'closed' && this.#collect(core.takeStep());
  }

  async open(request: RunRequest): Promise<void> {
    try {
      const stored = await this.#backend.open({
        cancel: () => this.#cancel(),
        command: (command) => this.#interrupt(() => this.#takeCommand(command)),
        suspend: (timeoutMs) => this.#interrupt(() => this.#suspend(timeoutMs)),
        halt: (error) => this.#halt(error),
      });
      if (this.#state === 'closed') return;
      if (stored?.lastEvent?.type === 'run.finished')
        return await this.#finish([stored.lastEvent], stored.lastEvent.outcome);
      if (stored) this.#replay(stored);
      const commands = ('resume' in request && request.resume.commands) || [];
      this.#queue.unshift(
        ...firstEntries(request, this.#core, stored?.entries ?? [], this.#backend.name).map(
          (entry) => () => this.#record(entry),
        ),
        ...commands.map((command) => () => this.#takeCommand(command)),
      );
      this.#state = 'live';
      this.#schedule();
    } catch (error) {
      await this.#refuse(error);
    }
  }

  /** Aborts all work and gives up the lease. A run that has not ended can then be resumed. */
  close(): Promise<void> {
    this.#state = 'closed';
    this.#timers.clearAll();
    for (const job of this.#calls.keys()) this.#abort(job, NOT_NEEDED);
    return this.#backend.close();
  }

  #replay({ entries, lastEvent }: StoredRun): void {
    let seq = lastEvent?.seq ?? 0;
    for (const entry of entries) {
      this.#core.apply(entry);
      this.#intake.note(entry);
      if (entry.type === 'reserve') seq = Math.max(seq, entry.seq);
    }
    this.#position = entries.length;
    this.#at = entries.at(-1)?.at ?? 0;
    this.#seq = { last: seq, published: lastEvent?.seq ?? 0, reserved: seq };
  }

  // The loop.

  #enqueue(arrival: () => void): void {
    this.#queue.push(arrival);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled || this.#state !== 'live') return;
    this.#scheduled = true;
    void this.#backend.nextTurn().then(() => this.#turn());
  }

  async #turn(): Promise<void> {
    this.#scheduled = false;
    // Arrivals are applied even while a commit is in progress, so that a slow store does not delay an abort.
    this.#applyQueue();
    if (this.#committing || this.#state !== 'live') return;

    const { entries, events, status, afterCommit, commandIds } = this.#pending;
    this.#pending = nothingPending();
    const stored = events.filter(({ type }) => type !== 'progress');
    if (entries.length > 0 || stored.length > 0) {
      this.#committing = true;
      try {
        await this.#backend.commit({
          entries,
          events: stored,
          ...(entries.length > 0 && { position: this.#position }),
          ...(status && { status }),
        });
      } catch (error) {
        return this.#halt(error);
      }
      this.#position += entries.length;
      this.#committing = false;
    }
    for (const id of commandIds) this.#backend.removeCommand(id);
    this.#act(events, afterCommit);
    if (this.#hasPending) this.#schedule();
    else if (
      this.#suspending &&
      this.#queue.length === 0 &&
      ![...this.#calls.values()].some(({ handle }) => handle)
    )
      this.#endUnstored(SUSPENDED);
  }

  #act(events: RunEvent[], afterCommit: (() => void)[]): void {
    if (this.#isOver) this.#applyQueue();
    if (this.#state !== 'live') return;
    const unpublished = [...this.#lastEvents.splice(0), ...events];
    if (this.#isOver) {
      if (this.#hasPending) this.#lastEvents = unpublished;
      else void this.#finish(unpublished, this.#core.outcome as Outcome);
      return;
    }
    this.#publish(unpublished);
    for (const act of afterCommit) {
      // A listener or a function may just have cancelled the run, and then nothing more may start.
      if (this.#interrupted) this.#applyQueue();
      if (this.#state === 'live') act();
    }
  }

  get #isOver(): boolean {
    return this.#core.status === 'ended' || (this.#core.status === 'waiting' && this.#caller !== undefined);
  }

  get #hasPending(): boolean {
    const { entries, events, afterCommit } = this.#pending;
    return entries.length + events.length + afterCommit.length > 0;
  }

  #applyQueue(): void {
    try {
      for (const arrival of this.#queue)
        if (this.#state === 'live' && this.#core.status !== 'ended') arrival();
    } catch (error) {
      void this.#refuse(error);
    }
    this.#queue = [];
    this.#interrupted = false;
  }

  #record(body: EntryBody): void {
    if ('job' in body && !this.#core.jobs.find(body.job)) return;
    const { now, skippedMs } = this.#timers.read();
    const entry: Entry = { ...body, at: Math.max(this.#at, now) };
    if (skippedMs > 0) entry.skippedMs = Math.min(skippedMs, entry.at - this.#at);
    this.#at = entry.at;
    const before = body.type === 'start' || body.type === 'resume' ? undefined : this.#core.status;
    this.#pending.entries.push(entry);
    this.#intake.note(entry);
    this.#collect(this.#core.apply(entry));
    const { status, outcome } = this.#core;
    if (status !== before) this.#pending.status = status === 'ended' ? outcome?.status : status;
  }

  #collect({ events, commands }: Step): void {
    for (const event of events) this.#number(event);
    for (const command of commands) this.#carryOut(command);
  }

  #number(event: RunEvent): void {
    event.seq = ++this.#seq.last;
    this.#pending.events.push(event);
  }

  // Commands.

  #carryOut(command: Command): void {
    const later = (act: () => void) => this.#pending.afterCommit.push(act);
    switch (command.type) {
      case 'start': {
        const call: OpenCall = { request: command.request };
        this.#calls.set(call.request.job, call);
        return void later(() => this.#startCall(call, command));
      }
      case 'tell': {
        const { job, message } = command;
        const call = this.#calls.get(job);
        if (!call) return;
        if (message.type === 'abort') return this.#abort(job, message.reason);
        if (message.type !== 'stop') return void later(() => call.aborted || call.handle?.tell(message));
        if (call.handle) return call.handle.tell(message);
        this.#abort(job, message.reason);
        return this.#enqueue(() => this.#record({ type: 'lost', job, subject: call.request.subject }));
      }
      case 'setTimer':
        return this.#timers.set(command.key, command.ms, () =>
          this.#interrupt(() => this.#record(command.entry)),
        );
      case 'clearTimer':
        return this.#timers.clear(command.key);
      case 'record':
        later(() => this.#enqueue(() => this.#record(command.entry)));
        return this.#schedule();
      case 'submit': {
        const entry = readAppEvent(command.event);
        return this.#interrupt(() => this.#takeFromApp(entry));
      }
    }
  }

  #startCall(call: OpenCall, { request, actor }: Extract<Command, { type: 'start' }>): void {
    if (call.aborted || (this.#suspending && !usesStore(request.effect))) return;
    const hear = (message: FromCall) =>
      (call.aborted && message.type !== 'spend' && message.type !== 'noReply') ||
      this.#enqueue(() => this.#hear(call, message));
    call.handle = this.#backend.startCall(request, hear, actor);
    // The user's function may have stopped the run before `startCall` returned.
    if (call.aborted) call.handle.tell({ type: 'abort', reason: NOT_NEEDED });
  }

  #abort(job: string, reason: Reason): void {
    const call = this.#calls.get(job);
    if (!call) return;
    this.#calls.delete(job);
    call.aborted = true;
    call.handle?.tell({ type: 'abort', reason });
  }

  // Arrivals.

  /** Spending, model calls and urgent signals from just before an abort still count. */
  #hear(call: OpenCall, message: FromCall): void {
    const { job, subject, key, effect } = call.request;
    if (message.type === 'spend') return this.#record({ ...message, key });
    if (message.type === 'noReply') return this.#record({ ...message, from: job });
    if (message.type === 'progress') return this.#hearProgress(call.request, message.text);
    if (message.type === 'signal')
      return call.aborted && !isUrgent(message.signal) ? undefined : this.#record({ ...message, key });
    if (call.aborted) return;
    if (endsCall(message)) this.#calls.delete(job);
    // The job stays open in the journal, for the next holder.
    if (message.type === 'lost' && this.#suspending) return;
    if (message.type === 'failed' && usesStore(effect))
      return this.#halt(new SignalboxError(message.error.code, message.error.message));
    this.#record({ ...message, job, subject });
  }

  /** Progress is not stored, but its numbers are, so that no event after a crash has one that a listener has heard. */
  #hearProgress({ runId, key, path, effect }: CallRequest, text: string): void {
    if (this.#core.status !== 'running') return;
    if (this.#seq.last >= this.#seq.reserved) {
      this.#seq.reserved = this.#seq.last + RESERVED_SEQS;
      this.#record({ type: 'reserve', seq: this.#seq.reserved });
    }
    if (effect.name === 'execute') this.#progress.set(key, text);
    this.#number({
      type: 'progress',
      text,
      runId,
      seq: 0,
      at: Math.max(this.#at, this.#backend.clock.now()),
      path,
    });
  }

  #takeFromApp(given: EntryBody): void {
    const entry = this.#intake.entryFor(given);
    if (entry) this.#record(entry);
    // The machine left `waiting` when it got a repeated answer, and the next publication takes it back there.
    else this.#pending.afterCommit.push(() => this.#showMachine([]));
  }

  /** A command that is not taken now stays in the store, and comes again. */
  #takeCommand(command: StoredCommand): void {
    if (this.#suspending || this.#intake.mustWait(command)) return;
    const entry = this.#intake.entryForCommand(command);
    if (entry) this.#record(entry);
    this.#pending.commandIds.push(command.id);
  }

  #suspend(timeoutMs: number): void {
    if (this.#suspending) return;
    this.#suspending = true;
    this.#record({ type: 'suspend' });
    const request = { type: 'stop', reason: SUSPENDED.reason, graceMs: timeoutMs, waitFor: 'steps' } as const;
    for (const call of this.#calls.values()) if (!usesStore(call.request.effect)) call.handle?.tell(request);
  }

  #interrupt(arrival: () => void): void {
    this.#interrupted = true;
    this.#enqueue(arrival);
  }

  #cancel(): void {
    this.#interrupt(() => this.#record({ type: 'stop', stop: CANCELLED }));
    // Functions hear of it at once. A result that came before this is still taken.
    for (const { request, handle } of [...this.#calls.values()])
      if (!usesStore(request.effect)) handle?.tell({ type: 'abort', reason: CANCELLED.reason });
  }

  // Publishing and ending.

  #publish(events: RunEvent[]): void {
    if (events.length === 0) return;
    this.#seq.published = events.at(-1)?.seq ?? 0;
    this.#backend.publish(events);
    // Only `team.logic` emits events. Another run's machine needs to hear only of a wait, for its inspector.
    if (!this.#caller || this.#core.status === 'waiting') this.#showMachine(events);
  }

  #showMachine(events: RunEvent[]): void {
    const { status, questions, ledger, jobs, runId } = this.#core;
    const state = {
      runId,
      waiting: status === 'waiting' && this.#pending.status === undefined,
      questions: questions.open(),
      usage: ledger.usageOf(''),
      progress: Object.fromEntries([...jobs.started].map((key) => [key, this.#progress.get(key) ?? ''])),
    };
    this.#core.tellRoot({ type: 'run.published', events: clone(events), state });
  }

  /** The lease goes first, so that whoever hears of the end can resume or delete the run at once. */
  async #finish(events: RunEvent[], ending: Outcome): Promise<void> {
    await this.close();
    this.#publish(events);
    const outcome = clone(ending);
    if (outcome.status === 'waiting') {
      this.#core.root?.stop();
    } else {
      this.#core.tellRoot({ type: 'route.start', route: outcome.route });
      this.#core.tellRoot({ type: 'run.closed', outcome });
    }
    this.#caller?.resolve(outcome);
  }

  #halt(error: unknown): void {
    if (this.#state === 'closed') return;
    const { code, message } = toReason(error, 'store-failed');
    if (code === 'run-exists' || code === 'thread-busy' || this.#state === 'opening')
      return void this.#refuse(error);
    if (code === 'run-locked' || code === 'limit-exceeded')
      return this.#endUnstored(stop('failed', code, message));
    const lost = this.#position === 0 ? 'The run was not created, so it cannot be resumed. ' : '';
    this.#endUnstored(stop('failed', 'store-failed', `${lost}The store failed: ${message}`));
  }

  /** The ending is not stored, so the run can be resumed. It repeats the last `seq`, and leaves the next one free. */
  #endUnstored(cause: Stop): void {
    if (this.#state === 'closed') return;
    void this.close();
    const last = this.#core.halt(cause);
    const seq = this.#lastEvents.at(-1)?.seq ?? this.#seq.published;
    if (last?.type === 'run.finished')
      void this.#finish([...this.#lastEvents, { ...last, seq }], last.outcome);
  }

  async #refuse(error: unknown): Promise<void> {
    await this.close();
    this.#core.tellRoot({ type: 'run.refused', error });
    this.#caller?.reject(error);
  }
}
