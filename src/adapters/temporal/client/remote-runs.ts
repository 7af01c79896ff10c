import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationFailure,
  Client,
  Connection,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { Outcome } from '../../../machines/outcome.js';
import { runLocally } from '../../../runtime/handles/local-driver.js';
import type { RunDriver } from '../../../runtime/handles/send-command.js';
import { type PreparedRun, startTrace } from '../../../runtime/prepare-run.js';
import { findRun, runNotFound } from '../../../runtime/store/read-journal.js';
import { joinThread } from '../../../runtime/store/read-thread.js';
import type { StoredCommand } from '../../../runtime/store/store.js';
import { SignalboxError, toReason } from '../../../values/error.js';
import { runExists, runLocked } from '../../sql/store-errors.js';
import { type ClusterOptions, defaultQueueOf, type SharedTeam, unreachable } from '../cluster-options.js';
import {
  BACKEND,
  COMMAND_SIGNAL,
  FEED_QUERY,
  type Feed,
  HISTORY_LIMITS,
  type RunInput,
  type RunResult,
  WORKFLOW,
} from '../protocol.js';
import { referenceCodec } from '../reference-codec.js';
import { putJson } from '../stored-json.js';
import { workflowIdOf } from '../workflow-id.js';
import { EventRelay } from './event-relay.js';

const QUERY_TIMEOUT_MS = 10_000;
const RECONNECT_MS = 1000;
/** gRPC's DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED and UNAVAILABLE. */
const TRANSIENT = [4, 8, 14];

type Handle = WorkflowHandle<(input: RunInput) => Promise<RunResult>>;

/** Starts and follows the workflows of one team. */
export class RemoteRuns implements RunDriver {
  readonly backend = BACKEND;
  readonly #team: SharedTeam;
  readonly #options: ClusterOptions;
  readonly #client: Client;
  readonly #closing = new AbortController();

  static async connect(team: SharedTeam, options: ClusterOptions): Promise<RemoteRuns> {
    const { address, tls, apiKey } = options;
    const connection = await Connection.connect({ address, tls, apiKey }).catch((cause) => {
      throw unreachable(address, cause);
    });
    return new RemoteRuns(team, options, connection);
  }

  private constructor(team: SharedTeam, options: ClusterOptions, connection: Connection) {
    this.#team = team;
    this.#options = options;
    const dataConverter = { payloadCodecs: [referenceCodec(team.store.payloads)] };
    this.#client = new Client({ connection, namespace: options.namespace ?? 'default', dataConverter });
    setMaxListeners(0, this.#closing.signal);
  }

  async drive(run: PreparedRun): Promise<Outcome> {
    try {
      this.#closing.signal.throwIfAborted();
      const outcome = await this.#client.withAbortSignal(this.#closing.signal, () => this.#drive(run));
      // The run came to wait just as it was cancelled, and its workflow ended before it heard.
      if (outcome.status !== 'waiting' || !isCancelled(run)) return outcome;
      return await this.drive({ ...run, request: { resume: { answers: {} } } });
    } catch (error) {
      const explained = this.#explain(error, run);
      if ('start' in run.request && !['aborted', 'run-exists'].includes(explained.code))
        await this.#deleteUnstarted(run);
      throw explained;
    }
  }

  async deliver(commands: StoredCommand[]): Promise<void> {
    // A run that waits, or that a plain process holds, has no workflow. Its command is in the store for whoever takes it.
    const signal = (command: StoredCommand) =>
      this.#client.workflow.getHandle(workflowIdOf(command)).signal(COMMAND_SIGNAL, command);
    for (const command of commands)
      await this.#client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, () => signal(command)).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#client.connection.close();
  }

  async #drive(run: PreparedRun): Promise<Outcome> {
    const key = keyOf(run);
    const stored = await this.#team.store.journal.find(key);
    if ('start' in run.request) {
      if (stored) throw runExists(key);
      run.request.start = await joinThread(this.#team.store, run.request.start);
      await startTrace(run);
    } else if (!stored) {
      return this.#followUnstored(run);
    } else if (stored.team !== this.#team.config.name || !['running', 'waiting'].includes(stored.status)) {
      // There is nothing to drive: this refuses the wrong team, or reads the outcome.
      return runLocally(this.#team, run);
    }
    return this.#follow(run, await this.#start(run));
  }

  /** The task of a run that never started is already in the store, where no list would show it. */
  async #deleteUnstarted(run: PreparedRun): Promise<void> {
    const { journal } = this.#team.store;
    const key = keyOf(run);
    // The caller needs the error that stopped the run, more than an error of this clean-up.
    await journal
      .find(key)
      .then((stored) => (stored ? undefined : journal.delete(key)))
      .catch(() => {});
  }

  /** The store lacks a run until a worker takes it, and again once it is deleted, when only its history is left. */
  async #followUnstored(run: PreparedRun): Promise<Outcome> {
    const key = keyOf(run);
    const { status, workflowId, runId } = await this.#client.workflow.getHandle(workflowIdOf(key)).describe();
    if (status.name !== 'RUNNING') {
      await findRun(this.#team.store, key);
      return this.#drive(run);
    }
    if (bringsNews(run)) throw runLocked(key);
    return this.#follow(run, this.#client.workflow.getHandle(workflowId, runId));
  }

  async #start(run: PreparedRun): Promise<Handle> {
    const key = keyOf(run);
    const workflowId = workflowIdOf(key);
    const input: RunInput = {
      run: key,
      team: this.#team.config.name,
      opening: await putJson(this.#team.store.payloads, key, Buffer.from(JSON.stringify(run.request))),
      isNew: 'start' in run.request,
      cancelled: isCancelled(run),
      limits: HISTORY_LIMITS,
    };
    const mayJoin = !input.isNew && !bringsNews(run);
    try {
      const { firstExecutionRunId } = await this.#client.workflow.start(WORKFLOW, {
        workflowId,
        taskQueue: this.#options.taskQueue ?? defaultQueueOf(this.#team),
        workflowIdConflictPolicy: mayJoin ? 'USE_EXISTING' : 'FAIL',
        args: [input],
      });
      return this.#client.workflow.getHandle(workflowId, firstExecutionRunId);
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      throw 'start' in run.request ? runExists(key) : runLocked(key);
    }
  }

  async #follow(run: PreparedRun, handle: Handle): Promise<Outcome> {
    const ask = (afterSeq: number) =>
      this.#client.withDeadline(Date.now() + QUERY_TIMEOUT_MS, () =>
        handle.query<Feed, [number]>(FEED_QUERY, afterSeq),
      );
    const relay = run.listeners.length > 0 ? new EventRelay(run, this.#team.store.journal, ask) : undefined;
    const ended = new AbortController();
    // It fails only for a workflow that has ended, which the result then tells.
    const cancel = () => this.#retry(() => handle.cancel()).catch(() => {});
    for (const signal of run.abortSignals) signal.addEventListener('abort', cancel, { signal: ended.signal });
    if (isCancelled(run)) void cancel();
    void relay?.follow(ended.signal);

    const result = await this.#retry(() => handle.result()).finally(() => ended.abort());
    await relay?.finish(result);
    return result.last.outcome;
  }

  /** A run outlives a restart of the server, so whoever follows it does too. */
  async #retry<Value>(request: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        return await request();
      } catch (error) {
        const { cause } = error as Error;
        if (!isGrpcServiceError(cause) || !TRANSIENT.includes(cause.code)) throw error;
        await sleep(RECONNECT_MS, undefined, { signal: this.#closing.signal });
      }
    }
  }

  #explain(error: unknown, run: PreparedRun): SignalboxError {
    if (error instanceof SignalboxError) return error;
    if (this.#closing.signal.aborted)
      return new SignalboxError(
        'aborted',
        `The client is closed. If the run "${run.runId}" began, it goes on.`,
      );
    if (error instanceof WorkflowNotFoundError) return runNotFound(run);
    if (!(error instanceof WorkflowFailedError)) {
      const { cause } = error as Error;
      return unreachable(this.#options.address, isGrpcServiceError(cause) ? cause : error);
    }
    const { cause } = error;
    if (cause instanceof ApplicationFailure && cause.type && cause.nonRetryable)
      return new SignalboxError(cause.type, cause.message);
    const why = toReason(cause ?? error, '').message;
    const message = `The workflow of the run "${run.runId}" ended early (${why}). Resume the run to go on.`;
    return new SignalboxError('temporal-failed', message, { cause });
  }
}

const keyOf = ({ scope, runId }: PreparedRun) => ({ scope, runId });
const isCancelled = (run: PreparedRun) => run.abortSignals.some((signal) => signal.aborted);

/** Whether a request needs a workflow of its own, because one that is already driving the run would not hear it. */
function bringsNews({ request }: PreparedRun): boolean {
  if (!('resume' in request)) return false;
  const { answers, budget = {}, maxRoute, commands, recovery } = request.resume;
  return (
    commands !== undefined ||
    recovery === true ||
    maxRoute !== undefined ||
    Object.keys(answers).length > 0 ||
    Object.keys(budget).length > 0
  );
}
