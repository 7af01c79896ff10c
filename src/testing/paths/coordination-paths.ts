import { coordinatorMachine } from '../../machines/coordinator.js';
import type { AnyTeam } from '../../runtime/create-team.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { readOptions, readScriptedTeam, type ScriptOptions, scriptFields } from '../script/scripted-team.js';
import { markChart } from './coverage.js';
import { describePath, findPaths } from './find-paths.js';
import { type PathRun, runPath } from './run-path.js';

/** One way that a run can go. */
export interface CoordinationPath {
  /** Such as `standard: "tests" fails → partial (below-bar)`. No two paths of a list share one. */
  description: string;
  /**
   * Drives live actors along the path, on a store of its own. Rejects with `path-failed` and the steps if they
   * leave the path or break an invariant, or if a real function throws.
   */
  run(): Promise<PathRun>;
}

/**
 * Paths that together take every transition of the coordinator and specialist machines, on every route. All
 * of your functions are scripted but those in `real`, and the paths are then those that they leave open.
 *
 * @example
 * for (const path of coordinationPaths(team, { real: ['synthesize'] })) test(path.description, path.run);
 */
export function coordinationPaths(team: AnyTeam, options: ScriptOptions = {}): CoordinationPath[] {
  const scripted = readScriptedTeam(definitionOf(team), readOptions(scriptFields, options));
  const { chart } = markChart(coordinatorMachine);
  return findPaths(chart, scripted).map((path) => ({
    description: describePath(path),
    async run() {
      const { outcome, events } = await runPath(chart, path);
      return { outcome, events };
    },
  }));
}
