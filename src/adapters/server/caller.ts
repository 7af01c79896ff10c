import type { Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Team } from '../../runtime/create-team.js';
import type { Awaitable } from '../../runtime/functions.js';
import type { RunHandle } from '../../runtime/handles/run-handle.js';
import type { TaskInput } from '../../runtime/prepare-run.js';
import { aName, type RunOptions } from '../../runtime/run-options.js';
import { type ListRunsOptions, listRuns, type RunPage } from '../../runtime/store/list-runs.js';
import { throwStoreFailure } from '../../runtime/store/read-journal.js';
import type { RunSummary } from '../../runtime/store/store.js';
import { SignalboxError } from '../../values/error.js';
import type { ScopeLimits } from './scope-limits.js';

/** What `authorize` grants to one request. */
export interface Access<Context = unknown> {
  /** The user or tenant. The caller reaches the runs of this scope, and no others. */
  scope: string;
  /** The `context` of a run that this request starts, or takes in order to answer, steer or cancel it. */
  context?: Context;
  /**
   * Whether the caller may answer a question, and so see its `data` and `schema`.
   * @default it may answer none
   */
  mayAnswer?(question: Question): Awaitable<boolean>;
  /**
   * Shows the caller everything: digests, signals, results, progress, usage and inner errors.
   * @default false
   */
  inspect?: boolean;
}

export type TeamAccess = Pick<Team, 'name' | 'store' | 'start' | 'attach'>;

type StartOptions = Pick<RunOptions, 'runId' | 'thread' | 'route' | 'metadata'>;

/** The team as one request may use it. Routes reach runs only through this class, so none can leave its scope. */
export class Caller {
  readonly #team: TeamAccess;
  readonly #access: Access;
  readonly #limits: ScopeLimits;

  constructor(team: TeamAccess, access: Access, limits: ScopeLimits) {
    this.#team = team;
    this.#access = access;
    this.#limits = limits;
  }

  get inspects(): boolean {
    return this.#access.inspect === true;
  }

  async mayAnswer(question: Question): Promise<boolean> {
    return (await this.#access.mayAnswer?.(question)) === true;
  }

  /** Returns the question, open or not, if the run has asked it and the caller may answer it. */
  async requireAnswerable(events: RunEvent[], id: string): Promise<Question> {
    const forbidden = new SignalboxError('forbidden', 'You may not answer this question.');
    if (!this.#access.mayAnswer) throw forbidden;
    const asked = events.flatMap((event) => (event.type === 'question.asked' ? [event.question] : []));
    const question = asked.find((one) => one.id === id);
    if (!question) throw new SignalboxError('unknown-question', `The run has no question "${id}".`);
    if (!(await this.mayAnswer(question))) throw forbidden;
    return question;
  }

  openStream(): () => void {
    return this.#limits.openStream(this.#access.scope);
  }

  list(options: Omit<ListRunsOptions, 'scope' | 'team'>): Promise<RunPage> {
    return listRuns(this.#team.store, { ...options, scope: this.#access.scope, team: this.#team.name });
  }

  async find(runId: string): Promise<RunSummary | undefined> {
    if (!aName.safeParse(runId).success) return undefined;
    const key = { runId, scope: this.#access.scope };
    const summary = await this.#team.store.journal.find(key).catch(throwStoreFailure);
    return summary?.team === this.#team.name ? summary : undefined;
  }

  /** A run of another scope or team gives the same error as one that does not exist. */
  async open(runId: string): Promise<OpenRun> {
    const summary = await this.find(runId);
    if (!summary) throw new SignalboxError('run-not-found', 'There is no such run.');
    const { scope, context } = this.#access;
    return {
      summary,
      handle: this.#team.attach(runId, { scope, context }),
      readEvents: (after) =>
        this.#team.store.journal.readEvents({ runId, scope }, after).catch(throwStoreFailure),
    };
  }

  /** Returns the run's id. If a run has the given `runId` already, it starts nothing. */
  start(task: unknown, options: StartOptions): Promise<string> {
    const { scope, context } = this.#access;
    const { runId } = options;
    return this.#limits.queueStart(scope, async () => {
      if (runId && (await this.find(runId))) return runId;
      await this.#requireRoom();
      try {
        return (await this.#team.start(task as TaskInput, { ...options, scope, context })).runId;
      } catch (error) {
        // Another process may have got the same request at the same time.
        if (runId && (await this.find(runId))) return runId;
        throw error;
      }
    });
  }

  /** A correction makes a waiting or stalled run work again, so it counts like a start. */
  async steer(runId: string, text: string): Promise<void> {
    const { handle } = await this.open(runId);
    const { status, stalled } = await handle.describe();
    if (status !== 'waiting' && !stalled) return handle.steer(text);
    return this.#limits.queueStart(this.#access.scope, async () => {
      await this.#requireRoom(runId);
      await handle.steer(text);
    });
  }

  /** A run that an earlier request has just woken needs no more room. */
  async #requireRoom(runId?: string): Promise<void> {
    const { runs: limit } = this.#limits;
    const { runs } = await this.list({ status: 'running', stalled: false, limit });
    if (runs.length >= limit && !runs.some((run) => run.runId === runId))
      throw new SignalboxError('too-many-runs', `The limit of ${limit} running runs is reached.`);
  }

  /** The same id for the same key in every process, so that a repeated request finds its run. */
  async runIdFor(...key: unknown[]): Promise<string> {
    const text = JSON.stringify([this.#team.name, this.#access.scope, ...key]);
    const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)));
    return Array.from(hash.subarray(0, 16), (byte) => byte.toString(16).padStart(2, '0')).join('');
  }
}

/** A run that exists in the caller's scope. */
export interface OpenRun {
  summary: RunSummary;
  handle: RunHandle;
  readEvents(after?: number): Promise<RunEvent[]>;
}

/** What the routes get from the handler's middleware. `sent` is the parsed body of a POST. */
export type CallerEnv = { Variables: { caller: Caller; sent: unknown } };
