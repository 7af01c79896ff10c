import type { AnyStateMachine } from 'xstate';
import { coordinatorMachine } from '../../machines/coordinator.js';
import { toReason } from '../../values/error.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { type Coverage, markChart, noCoverage } from './coverage.js';
import { findPaths, simplestFirst } from './find-paths.js';
import { runPath } from './run-path.js';

/** The result of running every path. Coverage is counted on the live actors of the paths that passed. */
export interface PathReport {
  paths: number;
  /** The shortest first: by how many things went wrong on the path, and then by its steps. */
  failures: { code: string; message: string; branches: number; length: number }[];
  all: Coverage;
  reached: Coverage;
  /** What the team reached with nothing lent to it. */
  reachedAlone: Coverage;
}

export const isRefusal = ({ code }: { code: string }): boolean => code === 'needs-samples';

/** `givesUp` is asked after each path. */
export async function checkPaths(
  scripted: ScriptedTeam,
  { chart = coordinatorMachine as AnyStateMachine, givesUp = (_report: PathReport): boolean => false } = {},
): Promise<PathReport> {
  const { chart: marked, all } = markChart(chart);
  const paths = simplestFirst(findPaths(marked, scripted));
  const report: PathReport = {
    paths: paths.length,
    failures: [],
    all,
    reached: noCoverage(),
    reachedAlone: noCoverage(),
  };
  for (const path of paths) {
    try {
      const { reached } = await runPath(marked, path, report.failures.find(isRefusal)?.message);
      for (const coverage of path.setup.lent ? [report.reached] : [report.reached, report.reachedAlone])
        for (const kind of ['states', 'transitions'] as const)
          for (const name of reached[kind]) coverage[kind].add(name);
    } catch (error) {
      report.failures.push({
        ...toReason(error, 'path-failed'),
        branches: path.branches.length,
        length: path.length,
      });
    }
    if (givesUp(report)) break;
  }
  return report;
}

export const unreached = ({ all, reached }: PathReport): string[] => [
  ...[...all.states].filter((name) => !reached.states.has(name)),
  ...[...all.transitions].filter((name) => !reached.transitions.has(name)),
];
