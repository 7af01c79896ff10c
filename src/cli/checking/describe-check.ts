import type { TeamDefinition } from '../../runtime/team-definition.js';
import { type PathReport, unreached } from '../../testing/paths/check-paths.js';
import type { RealFunction } from '../../testing/script/scripted-team.js';
import { functionsOf, type Pass } from './check-functions.js';

/** All that `signalbox check` has found out. */
export interface Check {
  team: TeamDefinition;
  passes: Pass[];
  /** The paths with nothing real. */
  charts: PathReport;
  /** Whether `--real` chose the functions. */
  isChosen: boolean;
}

/** The shortest first. */
export const failuresOf = ({ passes, charts }: Check): PathReport['failures'] =>
  [...passes.map(({ report }) => report), charts]
    .flatMap(({ failures }) => failures)
    .sort((a, b) => a.branches - b.branches || a.length - b.length);

export const hasFault = (check: Check): boolean =>
  failuresOf(check).length + unreached(check.charts).length > 0;

/** What was checked of the user's own code comes first. Coverage of the library's charts says nothing about it. */
export function describeCheck(check: Check): string[] {
  const { passes, charts, isChosen } = check;
  const [shortest] = failuresOf(check);
  const needsTask = !isChosen && !passes.some(({ real }) => real.includes('digest'));
  return [
    summarize(check),
    ...(needsTask ? ['Your digest: not called. Give it a task with --task or --samples.'] : []),
    ...passes.filter((pass) => !isOutdated(pass, passes)).flatMap(describePass),
    ...warningsOf(passes).map((warning) => `Warning: ${warning.replaceAll('\n', '\n  ')}`),
    ...describeCoverage(charts),
    ...(shortest ? ['', 'The shortest failing path:', shortest.message] : []),
  ];
}

function summarize(check: Check): string {
  const { team, passes } = check;
  const names = functionsOf(team);
  const played = passes.some(({ playsPlans, skipped }) => playsPlans && !skipped);
  const checked = [
    ...names.filter((name) => wasChecked(name, passes)),
    ...(played ? ["the recorded plans (against today's team)"] : []),
  ];
  const standIns: Partial<Record<RealFunction, string>> = played
    ? { digest: '; its recorded plans stood in', synthesize: '; any recorded answer stood in' }
    : {};
  const unchecked = names
    .filter((name) => !wasChecked(name, passes))
    .map((name) => `${name} (${whyUnchecked(name, check)}${standIns[name] ?? ''})`);
  const verdict = hasFault(check) ? 'FAILED. ' : '';
  const lacks = [...unchecked, 'specialists (never called)'].join(', ');
  return `${team.config.name}: ${verdict}Checked: ${checked.join(', ') || 'none of your functions'}. Not checked: ${lacks}.`;
}

/** A function that fails every path on which it is called has been checked too. */
const wasChecked = (name: RealFunction, passes: Pass[]) =>
  passes.some(
    ({ real, skipped, report }) =>
      real.includes(name) &&
      !skipped &&
      (report.called.has(name) || (real.length === 1 && report.failures.length > 0)),
  );

function whyUnchecked(name: RealFunction, { passes, isChosen }: Check): string {
  const pass = passes.find(({ real }) => real.includes(name));
  if (!pass) return isChosen ? 'not named in --real' : 'needs a task';
  if (pass.skipped === 'outside') return 'calls a model or leaves this process';
  if (pass.skipped === 'made-up') return 'needs samples';
  return pass.report.failures.length > 0 ? 'the paths failed first' : 'no path calls it';
}

/** A function that refused scripted plans, and was then checked on the team's own. */
const isOutdated = ({ skipped, real }: Pass, passes: Pass[]) =>
  skipped === 'made-up' && real.length === 1 && real.every((name) => wasChecked(name, passes));

function describePass({ real, playsPlans, report, skipped, refusal }: Pass): string[] {
  const onPlans = playsPlans ? ', on the recorded plans' : '';
  const who = real.length > 0 ? `Your ${real.join(', ')}` : 'The recorded plans';
  if (skipped === 'outside')
    return [`${who}: not checked, since it reaches outside this process. Allow that with --real ${real}.`];
  if (skipped === 'made-up')
    return [
      `${who}: not checked, since it refuses made-up data. Give it real data with --samples.`,
      `  ${refusal}`,
    ];
  return [`${who}: ${tally(report)}${real.length > 0 ? onPlans : ''}`];
}

function warningsOf(passes: Pass[]): string[] {
  const reports = passes.filter(({ skipped }) => !skipped).map(({ report }) => report);
  // The last pass has the most real functions, so it knows best whether a run can complete.
  const isTogether = (passes.at(-1)?.real.length ?? 0) > 1;
  const incompletion = (isTogether ? reports.slice(-1) : reports).find(
    (report) => report.incompletion,
  )?.incompletion;
  const all = reports.flatMap(({ warnings }) => [...warnings]);
  const byFirstLine = new Map(all.reverse().map((warning) => [warning.split('\n')[0], warning]));
  return [
    ...[...byFirstLine.values()].reverse(),
    ...(incompletion
      ? [`${incompletion}\nMade-up data may be the cause. Give real data with --samples.`]
      : []),
  ];
}

function describeCoverage(report: PathReport): string[] {
  const rows = (['states', 'transitions'] as const).map((kind) => {
    const [all, reached] = [report.all[kind].size, report.reached[kind].size];
    const lent = reached - report.reachedAlone[kind].size;
    const note = lent > 0 ? `, ${lent} of them with stand-ins for what this team lacks` : '';
    return `  ${kind.padEnd(11)}  ${reached}/${all} (${Math.floor((100 * reached) / all)}%)${note}`;
  });
  return [
    `The library's own charts, with none of your functions: ${tally(report)}`,
    ...rows,
    ...unreached(report).map((name) => `  not reached: ${name}`),
  ];
}

function tally({ paths, failures }: PathReport): string {
  if (failures.some(({ code }) => code === 'never-completes')) return 'no run can complete';
  return failures.length > 0 ? `${failures.length} of ${paths} paths failed` : `${paths} paths passed`;
}
