import * as z from 'zod/mini';
import type { Outcome, Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Team } from '../../runtime/create-team.js';
import { rejectBadAnswers, streamEvents } from '../../runtime/follow-run.js';
import { type ForkOptions, prepareFork } from '../../runtime/fork/prepare-fork.js';
import { attachRun, type RunHandle, startRun } from '../../runtime/handles/run-handle.js';
import { type PreparedRun, prepareResume, prepareRun, type TaskInput } from '../../runtime/prepare-run.js';
import type { ResumeOptions, RunOptions } from '../../runtime/run-options.js';
import type { Store } from '../../runtime/store/store.js';
import { requireShape } from '../../values/check-shape.js';
import { explainMissingPeer } from '../../values/optional-peer.js';
import { type ClusterOptions, clusterFields, refuseOptions, toSharedTeam } from './cluster-options.js';

const LOCAL_ONLY = ['context', 'around', 'inspect', 'clock'] as const;

/** The options of a local run, without those that cannot leave the process. */
export type RemoteRunOptions<TeamOutcome = Outcome> = Omit<
  RunOptions<never, TeamOutcome>,
  'context' | 'around' | 'inspect' | 'clock'
>;

/** The options of a local `resume`, without those that cannot leave the process. */
export type RemoteResumeOptions<TeamOutcome = Outcome> = RemoteRunOptions<TeamOutcome> &
  Pick<ResumeOptions, 'answers'>;

/** A team whose runs are workflows. A run outlives the process that started it. */
export interface RemoteTeam<Output = unknown, TeamResult = Result> {
  readonly name: string;
  readonly store: Store;
  /** Resolves when the run ends or waits, however long it takes for a worker to be there. */
  run(
    task: TaskInput,
    options?: RemoteRunOptions<Outcome<Output, TeamResult>>,
  ): Promise<Outcome<Output, TeamResult>>;
  /** The run's events, ending in `run.finished` or `run.waiting`. Leaving the loop early cancels the run. */
  stream(
    task: TaskInput,
    options?: RemoteRunOptions<Outcome<Output, TeamResult>>,
  ): AsyncIterable<RunEvent<Outcome<Output, TeamResult>>>;
  /**
   * Goes on with a run that waits or was halted, and follows one that is running. Answers, a budget or a
   * `maxRoute` for a running one are the error `run-locked`. For a finished run, returns its outcome.
   */
  resume(
    runId: string,
    options?: RemoteResumeOptions<Outcome<Output, TeamResult>>,
  ): Promise<Outcome<Output, TeamResult>>;
  /** Starts a workflow, and resolves with the run's handle once a worker has stored the run. */
  start(
    task: TaskInput,
    options?: RemoteRunOptions<Outcome<Output, TeamResult>>,
  ): Promise<RunHandle<Outcome<Output, TeamResult>>>;
  /** The handle of a stored run. A command for a run that has no workflow starts one. */
  attach(
    runId: string,
    options?: Pick<RemoteRunOptions<Outcome<Output, TeamResult>>, 'scope' | 'onEvent'>,
  ): RunHandle<Outcome<Output, TeamResult>>;
  /** Forks a run as `team.fork` does, and starts the fork's workflow. */
  fork(
    runId: string,
    options?: RemoteRunOptions<Outcome<Output, TeamResult>> & Pick<ForkOptions, 'redo' | 'digests'>,
  ): Promise<RunHandle<Outcome<Output, TeamResult>>>;
  /** Cancels a running or waiting run, whoever started it. For a finished run, returns its outcome. */
  cancel(runId: string, options?: { scope?: string }): Promise<Outcome<Output, TeamResult>>;
  /** Disconnects. Runs go on, and the calls that were following them reject with `aborted`. */
  close(): Promise<void>;
}

/**
 * Connects to the Temporal server on which workers serve this team. The team's store must be theirs too.
 *
 * @example
 * const remote = await connectTeam(team, { address: '127.0.0.1:7233' });
 * const outcome = await remote.run('Can 4.2 ship today?');
 * await remote.close();
 */
export async function connectTeam<Output, TeamResult, Context>(
  team: Team<Output, TeamResult, Context>,
  options: ClusterOptions,
): Promise<RemoteTeam<Output, TeamResult>> {
  const definition = toSharedTeam(team);
  const cluster = requireShape(z.strictObject(clusterFields), options, 'Temporal options', 'invalid-options');
  const { RemoteRuns } = await import('./client/remote-runs.js').catch(
    explainMissingPeer({ neededBy: 'connectTeam', install: '@temporalio/client@1' }),
  );
  const runs = await RemoteRuns.connect(definition, cluster);

  const drive = (run: PreparedRun) => runs.drive(run);
  const portable = (given: unknown) => {
    refuseOptions(given, [...LOCAL_ONLY]);
    return given;
  };
  const remote: RemoteTeam = {
    name: team.name,
    store: team.store,
    run: async (task, given) => drive(prepareRun(definition, task, portable(given))),
    stream: (task, given) => streamEvents(() => prepareRun(definition, task, portable(given)), drive),
    resume: async (runId, given) =>
      rejectBadAnswers(prepareResume(definition, runId, portable(given)), drive),
    start: async (task, given) => startRun(definition, runs, prepareRun(definition, task, portable(given))),
    attach: (runId, given) => attachRun(definition, runs, prepareResume(definition, runId, portable(given))),
    fork: async (runId, given) =>
      startRun(definition, runs, await prepareFork(definition, runId, portable(given))),
    cancel: async (runId, given) =>
      drive(prepareResume(definition, runId, { ...given, abortSignal: AbortSignal.abort() })),
    close: () => runs.close(),
  };
  return remote as RemoteTeam<Output, TeamResult>;
}
