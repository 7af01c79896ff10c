import type { AnyStateMachine } from 'xstate';
import type { Outcome } from '../../machines/outcome.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { plainPaths } from './find-paths.js';
import { runPath } from './run-path.js';

/** Why no run of a team completes. */
export interface Incompletion {
  message: string;
  outcome: Outcome;
  /** A function that decides how a run goes had read made-up data, so real data might complete. */
  mayBeData: boolean;
}

/** Runs the team on each route with nothing going wrong. Resolves with nothing as soon as a run completes. */
export async function findIncompletion(
  chart: AnyStateMachine,
  scripted: ScriptedTeam,
): Promise<Incompletion | undefined> {
  let first: Incompletion | undefined;
  for (const path of plainPaths(chart, scripted)) {
    const { outcome, real } = await runPath(chart, path);
    if (outcome.status === 'completed') return undefined;
    const { code, message } = outcome.reason ?? {};
    first ??= {
      message: `No run can complete. When all goes well on the ${path.setup.route} route, it ends ${outcome.status} (${code}): ${message}`,
      outcome,
      mayBeData: real.made.some(({ name, readMadeUp }) => readMadeUp && name !== 'synthesize'),
    };
  }
  return first;
}
