import { logRecoveryError, Recovery } from '../../../runtime/handles/recovery.js';
import { RECOVERY_CONCURRENCY } from '../../../runtime/handles/supervise.js';
import { prepareResume } from '../../../runtime/prepare-run.js';
import { RemoteRuns } from '../client/remote-runs.js';
import type { ClusterOptions, SharedTeam } from '../cluster-options.js';

/**
 * Starts a new workflow for each run whose own was lost or could not replay, and brings stored commands to the
 * workflows that are alive. Returns a function that stops this.
 */
export async function recoverWorkflows(
  teams: SharedTeam[],
  options: ClusterOptions,
): Promise<() => Promise<void>> {
  const searchable = teams.filter(({ store }) => store.journal.search);
  const served = await Promise.all(
    searchable.map(async (team) => ({ team, driver: await RemoteRuns.connect(team, options) })),
  );
  const recovery = new Recovery({
    teams: served,
    // The team's listeners and its signal belong to whoever started the run.
    prepare: async (team, { runId, scope }) => ({
      ...prepareResume(team, runId),
      scope,
      listeners: [],
      abortSignals: [],
    }),
    concurrency: RECOVERY_CONCURRENCY,
    onError: logRecoveryError,
  });
  let stopping: Promise<void> | undefined;
  return () => {
    stopping ??= recovery
      .stop()
      .then(async () => void (await Promise.all(served.map(({ driver }) => driver.close()))));
    return stopping;
  };
}
