import type { Outcome } from '../../machines/outcome.js';
import type { PreparedRun } from '../prepare-run.js';
import { LocalBackend } from '../runner/local-backend.js';
import { runUntilSettled } from '../runner/runner.js';
import { HeldRuns } from '../store/held-runs.js';
import type { TeamDefinition } from '../team-definition.js';
import type { RunDriver } from './send-command.js';

/** Drives a run in this process until it ends or waits. */
export const runLocally = (team: TeamDefinition, run: PreparedRun): Promise<Outcome> =>
  runUntilSettled(new LocalBackend(team, run), run.request, run.inspect);

export const localDriver = (team: TeamDefinition): RunDriver => ({
  drive: (run) => runLocally(team, run),
  deliver: async (commands) => HeldRuns.of(team.store).deliver(commands),
});
