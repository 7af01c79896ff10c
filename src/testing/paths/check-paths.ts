import type { AnyStateMachine } from 'xstate';
import { coordinatorMachine } from '../../machines/coordinator.js';
import { type Reason, toReason } from '../../values/error.js';
import type { RealCall } from '../script/real-calls.js';
import type { RealFunction, ScriptedTeam } from '../script/scripted-team.js';
import { findIncompletion } from './check-completion.js';
import { type Coverage, markChart, noCoverage } from './coverage.js';
import { describePath, findPaths, type Path, simplestFirst } from './find-paths.js';
import { runPath } from './run-path.js';
import { SupersededProbe } from './superseded-probe.js';

/** The result of running every path. Coverage is counted on the live actors of the paths that passed. */
export interface PathReport {
  paths: number;
  /** The shortest first: by how many things went wrong on the path, and then by its steps. */
  failures: { code: string; message: string; branches: number; length: number }[];
  warnings: Set<string>;
  /** Why no run completed, if made-up data may be the cause. Otherwise that is a failure. */
  incompletion?: string;
  /** The real functions that a passing path called. */
  called: Set<RealFunction>;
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
    warnings: new Set(),
    called: new Set(),
    all,
    reached: noCoverage(),
    reachedAlone: noCoverage(),
  };
  const probe = new SupersededProbe(scripted);
  for (const path of paths) {
    const fail = (reason: Reason) =>
      report.failures.push({ ...reason, branches: path.branches.length, length: path.length });
    try {
      const { reached, real } = await runPath(marked, path, report.failures.find(isRefusal)?.message);
      for (const coverage of path.setup.lent ? [report.reached] : [report.reached, report.reachedAlone])
        for (const kind of ['states', 'transitions'] as const)
          for (const name of reached[kind]) coverage[kind].add(name);
      for (const { level, message } of real.findings) if (level === 'warning') report.warnings.add(message);
      const doubt = real.findings.find(({ level }) => level === 'doubt');
      if (doubt) fail({ code: 'needs-samples', message: `${doubt.message}\nPath: ${describePath(path)}` });
      for (const call of real.made) {
        report.called.add(call.name);
        if (await probe.findsUse(call)) report.warnings.add(usesSuperseded(call, path));
      }
    } catch (error) {
      fail(toReason(error, 'path-failed'));
    }
    if (givesUp(report)) return report;
  }
  if (scripted.real.length > 0 && report.failures.length === 0)
    await checkCompletion(marked, scripted, report);
  return report;
}

async function checkCompletion(chart: AnyStateMachine, scripted: ScriptedTeam, report: PathReport) {
  const fail = (reason: Reason) => report.failures.push({ ...reason, branches: 0, length: 0 });
  try {
    const found = await findIncompletion(chart, scripted);
    if (!found) return;
    const { message, mayBeData, outcome } = found;
    if (!mayBeData) fail({ code: 'never-completes', message });
    else if (outcome.reason?.code === 'cannot-proceed') fail({ code: 'needs-samples', message });
    else report.incompletion = message;
  } catch (error) {
    fail(toReason(error, 'path-failed'));
  }
}

function usesSuperseded({ name, args }: RealCall, path: Path): string {
  const whose = args.path.length > 0 ? ` of "${args.path.join(' > ')}"` : '';
  const what = name === 'digest' ? 'answer' : 'output';
  return `The ${what} of your ${name}${whose} changes with a superseded result. If it should use only the work that stands, leave out each result with superseded: true.\nPath: ${describePath(path)}`;
}

export const unreached = ({ all, reached }: PathReport): string[] => [
  ...[...all.states].filter((name) => !reached.states.has(name)),
  ...[...all.transitions].filter((name) => !reached.transitions.has(name)),
];
