import type { ClusterOptions } from '../../adapters/temporal/cluster-options.js';
import type { Outcome } from '../../machines/outcome.js';
import { type Team, teamFrom } from '../../runtime/create-team.js';
import { rejectBadAnswers } from '../../runtime/follow-run.js';
import { type ForkOptions, prepareFork } from '../../runtime/fork/prepare-fork.js';
import { localDriver } from '../../runtime/handles/local-driver.js';
import { attachRun, type RunHandle } from '../../runtime/handles/run-handle.js';
import { isLocked, type RunDriver } from '../../runtime/handles/send-command.js';
import { DRAIN_TIMEOUT_MS } from '../../runtime/handles/supervise.js';
import { type PreparedRun, prepareResume, prepareRun } from '../../runtime/prepare-run.js';
import type { RunOptions } from '../../runtime/run-options.js';
import { HeldRuns } from '../../runtime/store/held-runs.js';
import type { Store } from '../../runtime/store/store.js';
import { definitionOf, type TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import { explainMissingPeer } from '../../values/optional-peer.js';
import { useStore } from '../load-team.js';

/** Drives a team's runs for the command: in this process, or on Temporal. */
export interface Runner extends Pick<Team, 'run' | 'resume'> {
  fork(runId: string, options: ForkOptions): Promise<Outcome>;
  /**
   * Gives a run an answer, a correction or a cancellation through its handle. If that makes this process take the
   * run, it resolves with the outcome. Otherwise it resolves with nothing, once the run's holder has the command.
   */
  send(
    runId: string,
    options: RunOptions,
    command: (handle: RunHandle) => Promise<void>,
  ): Promise<Outcome | undefined>;
  /** Lets steps in flight finish, and gives up the run that this process holds. It takes no other run. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** Uses the team with the command's store and scope. An empty scope means that the run has no scope. */
export async function openRunner(
  team: Team,
  { store, scope, cluster }: { store: Store; scope: string; cluster?: ClusterOptions },
): Promise<Runner> {
  const given = definitionOf(useStore(team, store));
  const definition = { ...given, defaults: { ...given.defaults, scope: scope || undefined } };
  const remote = cluster && (await connect(definition, cluster));
  const driver = remote ?? localDriver(definition);
  const drive = (run: PreparedRun) => driver.drive(run);
  let isDraining = false;

  function drain(): Promise<void> {
    isDraining = true;
    return HeldRuns.of(definition.store).drain(team.name, DRAIN_TIMEOUT_MS, Promise.resolve());
  }

  const send: Runner['send'] = async (runId, options, command) => {
    // A handle does not say whether it took the run, but its driver knows.
    let driving: Promise<Outcome> | undefined;
    const watched: RunDriver = {
      deliver: (commands) => driver.deliver(commands),
      async drive(run) {
        // A signal that comes while another process holds the run ends only this command.
        if (isDraining || options.abortSignal?.aborted)
          throw new SignalboxError('aborted', `Stopped before the run "${runId}" confirmed the command.`);
        driving = drive(run);
        return driving;
      },
    };
    try {
      await command(attachRun(definition, watched, prepareResume(definition, runId, options)));
    } catch (error) {
      // A run may have been taken for a command that it then refused. It is given back before the store closes.
      if (driving && (await store.journal.find({ runId, scope }))?.status === 'running') await drain();
      else await driving?.catch(() => {});
      throw error;
    }
    return driving?.catch((error) => (isLocked(error) ? undefined : Promise.reject(error)));
  };

  return {
    run: async (task, options) => drive(prepareRun(definition, task, options)),
    resume: async (runId, options) => rejectBadAnswers(prepareResume(definition, runId, options), drive),
    fork: async (runId, options) => drive(await prepareFork(definition, runId, options)),
    send,
    drain,
    close: async () => remote?.close(),
  };
}

async function connect(definition: TeamDefinition, cluster: ClusterOptions) {
  const { toSharedTeam } = await import('../../adapters/temporal/cluster-options.js');
  const { RemoteRuns } = await import('../../adapters/temporal/client/remote-runs.js').catch(
    explainMissingPeer({ neededBy: '--temporal', install: '@temporalio/client@1' }),
  );
  return RemoteRuns.connect(toSharedTeam(teamFrom(definition)), cluster);
}
