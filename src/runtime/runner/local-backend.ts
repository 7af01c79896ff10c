import type { RunEvent } from '../../machines/run-event.js';
import { SignalboxError } from '../../values/error.js';
import { startCall } from '../calls/start-call.js';
import type { Clock } from '../clock.js';
import type { CallRequest, EffectActor, FromCall } from '../core/commands.js';
import { nextTurn } from '../event-loop.js';
import { onAbort } from '../on-abort.js';
import { describeNewRun, type PreparedRun, startTrace, tellListeners } from '../prepare-run.js';
import { JournalWriter } from '../store/journal-writer.js';
import {
  findRun,
  readBackend,
  readJournal,
  type StoredRun,
  throwStoreFailure,
} from '../store/read-journal.js';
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
    this.#stopListening = abortSignals.map((signal) => onAbort(signal, controls.cancel));
    if ('start' in request) {
      await startTrace(this.#run);
      return undefined;
    }

    const { store, config } = this.#team;
    await releases.get(store)?.get(this.#name);
    const { team, status } = await findRun(store, { runId, scope });
    if (team !== config.name)
      throw new SignalboxError(
        'wrong-team',
        `The run "${runId}" belongs to the team "${team}", not to "${config.name}".`,
      );
    if (status === 'running' && (await readBackend(store.journal, { runId, scope }))) {
      throw new SignalboxError(
        'run-locked',
        `The run "${runId}" is being driven on Temporal. Resume or cancel it through a Temporal client.`,
      );
    }
    if ((status === 'running' || status === 'waiting') && !this.#closing)
      await this.#writer.acquire({ runId, scope }).catch(throwStoreFailure);
    return readJournal(store, { runId, scope });
  }

  commit(batch: Batch): Promise<void> {
    const { request } = this.#run;
    if (this.#writer.lease || !('start' in request)) return this.#writer.append(batch);
    return this.#writer.create(describeNewRun(request.start, batch), batch);
  }

  startCall(request: CallRequest, hear: (message: FromCall) => void, actor: EffectActor): Call {
    const { context, around, clock } = this.#run;
    return startCall(request, hear, { team: this.#team, clock, context, around, actor, lease: this.#writer });
  }

  publish(events: RunEvent[]): void {
    tellListeners(this.#run, events);
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    for (const stop of this.#stopListening) stop();
    const { store } = this.#team;
    const pending = releases.get(store) ?? new Map<string, Promise<void>>();
    this.#closing = this.#writer.release().finally(() => pending.delete(this.#name));
    releases.set(store, pending.set(this.#name, this.#closing));
    return this.#closing;
  }

  get #name(): string {
    return JSON.stringify([this.#run.scope, this.#run.runId]);
  }
}
