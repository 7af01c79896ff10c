import type { RunEvent } from '../../machines/run-event.js';
import { SignalboxError } from '../../values/error.js';
import { startCall } from '../calls/start-call.js';
import { fitToTeam, onlyCancels } from '../check-team.js';
import type { Clock } from '../clock.js';
import type { CallRequest, EffectActor, FromCall } from '../core/commands.js';
import { nextTurn } from '../event-loop.js';
import { onAbort } from '../on-abort.js';
import { describeNewRun, type PreparedRun, startTrace, tellListeners } from '../prepare-run.js';
import { EventFeed } from '../store/event-feed.js';
import { HeldRuns, nameOfRun } from '../store/held-runs.js';
import { JournalWriter } from '../store/journal-writer.js';
import {
  findRun,
  readBackend,
  readJournal,
  requireTeam,
  type StoredRun,
  throwStoreFailure,
} from '../store/read-journal.js';
import { joinThread } from '../store/read-thread.js';
import type { Batch, Store } from '../store/store.js';
import type { TeamDefinition } from '../team-definition.js';
import type { Backend, Call, RunControls } from './backend.js';

/** Leases that are being given back, so that a run can be stopped and resumed without a pause between. */
const releases = new WeakMap<Store, Map<string, Promise<void>>>();

/** A run in this process: its calls are function calls, and it holds the store's lease itself. */
export class LocalBackend implements Backend {
  readonly clock: Clock;
  readonly nextTurn = nextTurn;
  readonly #team: TeamDefinition;
  readonly #run: PreparedRun;
  readonly #writer: JournalWriter;
  #controls: RunControls | undefined;
  #stopListening: (() => void)[] = [];
  #leave = (): void => {};
  #onClosed = (): void => {};
  /** The last stored event that has been published. */
  #publishedSeq = 0;
  /** The same, with progress. */
  #lastSeq = 0;
  #closing: Promise<void> | undefined;

  constructor(team: TeamDefinition, run: PreparedRun) {
    this.clock = run.clock;
    this.#team = team;
    this.#run = run;
    this.#writer = new JournalWriter(team.store.journal, (error) => this.#controls?.halt(error));
  }

  async open(controls: RunControls): Promise<StoredRun | undefined> {
    const { runId, scope, abortSignals, request } = this.#run;
    this.#controls = controls;
    const { store, config } = this.#team;
    const closed = new Promise<void>((resolve) => {
      this.#onClosed = resolve;
    });
    this.#leave = HeldRuns.of(store).add({ runId, scope, team: config.name, controls, closed });
    this.#stopListening = abortSignals.map((signal) => onAbort(signal, controls.cancel));
    if ('start' in request) {
      request.start = await joinThread(store, request.start);
      await startTrace(this.#run);
      return undefined;
    }

    await releases.get(store)?.get(this.#name);
    const { team, status } = await findRun(store, { runId, scope });
    requireTeam({ runId, team }, config.name);
    if (status === 'running' && (await readBackend(store.journal, { runId, scope }))) {
      throw new SignalboxError(
        'run-locked',
        `The run "${runId}" is being driven on Temporal. Resume or cancel it through a Temporal client.`,
      );
    }
    if ((status === 'running' || status === 'waiting') && !this.#closing)
      await this.#writer.acquire({ runId, scope }).catch(throwStoreFailure);
    const stored = await readJournal(store, { runId, scope });
    this.#publishedSeq = this.#lastSeq = stored.lastEvent?.seq ?? 0;
    return fitToTeam(this.#team, stored, {
      check: !onlyCancels(request) && !abortSignals.some(({ aborted }) => aborted),
    });
  }

  commit(batch: Batch): Promise<void> {
    const { request } = this.#run;
    if (this.#writer.lease || !('start' in request)) return this.#writer.append(batch);
    return this.#writer.create(describeNewRun(this.#team.store.journal, request.start, batch), batch);
  }

  removeCommand(id: string): void {
    // A command that stays is recognized by its id when it comes again.
    this.#team.store.commands?.remove({ scope: this.#run.scope, runId: this.#run.runId }, id).catch(() => {});
  }

  startCall(request: CallRequest, hear: (message: FromCall) => void, actor: EffectActor): Call {
    const { context, around, clock } = this.#run;
    return startCall(request, hear, { team: this.#team, clock, context, around, actor, lease: this.#writer });
  }

  publish(events: RunEvent[]): void {
    const { scope, runId } = this.#run;
    const afterSeq = this.#publishedSeq;
    // The ending of a halted run is not stored. It is known by its `seq`, which repeats the last one.
    const news = events.filter(({ seq }, index) => seq > (events[index - 1]?.seq ?? this.#lastSeq));
    this.#lastSeq = news.at(-1)?.seq ?? this.#lastSeq;
    this.#publishedSeq = news.findLast(({ type }) => type !== 'progress')?.seq ?? afterSeq;
    EventFeed.of(this.#team.store).publish({ scope, runId, afterSeq }, news, !this.#closing);
    tellListeners(this.#run, events);
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    for (const stop of this.#stopListening) stop();
    const { store } = this.#team;
    const pending = releases.get(store) ?? new Map<string, Promise<void>>();
    if (this.#writer.lease) EventFeed.of(store).release(this.#run);
    this.#closing = this.#writer.release().finally(() => {
      if (pending.get(this.#name) === this.#closing) pending.delete(this.#name);
      this.#leave();
      this.#onClosed();
    });
    releases.set(store, pending.set(this.#name, this.#closing));
    return this.#closing;
  }

  get #name(): string {
    return nameOfRun(this.#run);
  }
}
