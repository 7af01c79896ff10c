import type { AnyStateMachine } from 'xstate';
import { defaultRouteOf } from '../script/plan-watch.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { deviations } from './deviations.js';
import { DryRun } from './dry-run.js';
import { earlyTrouble, laterRounds } from './later-rounds.js';
import { configOf, lentSetups, MAX_STEPS, ownSetups, type Setup } from './list-setups.js';
import { type Branch, done, firstWorkOf, type Position, positionOf, stepsOf } from './step.js';

/** One way from a run's start to its end. All goes well except at its branches. */
export interface Path {
  setup: Setup;
  branches: Branch[];
  /** How many steps it has. */
  length: number;
  transitions: Set<string>;
  /** How its dry run ended, such as `partial (budget)`. */
  end: string;
}

/**
 * Keeps the simplest path that shows each deviation on each route, each way to end, and each transition. With no
 * real function, it then looks for the transitions that the team cannot take, on teams that have what it lacks.
 */
export function findPaths(chart: AnyStateMachine, scripted: ScriptedTeam): Path[] {
  const shown = new Set<string>();
  const keepNew = (setups: Setup[], goalsOf: (path: Path) => string[]) =>
    setups.flatMap((setup) =>
      simplestFirst(search(chart, setup)).filter((path) => {
        const before = shown.size;
        for (const goal of [...goalsOf(path), ...path.transitions]) shown.add(goal);
        return shown.size > before;
      }),
    );
  const own = keepNew(ownSetups(scripted), ({ setup, branches, end }) =>
    [branches.at(-1)?.text, end].map((goal) => `${setup.route}: ${goal}`),
  );
  if (scripted.real.length === 0) return [...own, ...keepNew(lentSetups(scripted), () => [])];
  const later = laterRounds(scripted.real.includes('digest'));
  const usual = usualSetups(scripted).slice(0, 1);
  return [
    ...own,
    ...usual.flatMap((setup) => later.flatMap((branches) => search(chart, setup, branches))),
    ...recoveryPaths(chart, scripted),
  ];
}

/**
 * Shows whether a real `digest` stops planning after something has gone wrong. The round that went wrong is
 * given back, so that the digest has all of a run's rounds after it.
 */
export function recoveryPaths(chart: AnyStateMachine, scripted: ScriptedTeam): Path[] {
  if (!scripted.real.includes('digest')) return [];
  return usualSetups(scripted)
    .slice(0, 2)
    .map((setup): Setup => ({ ...setup, lent: 'one more round', hasExtraRound: true }))
    .flatMap((setup) => earlyTrouble.flatMap((branches) => search(chart, setup, branches)));
}

/** The paths on which all goes well, the default route first. With a real digest they keep the team's budget of delegations. */
export function plainPaths(chart: AnyStateMachine, scripted: ScriptedTeam): Path[] {
  const delegations = scripted.real.includes('digest')
    ? scripted.team.defaults.budget?.delegations
    : undefined;
  const limited = Number.isFinite(delegations) && { delegations };
  return usualSetups(scripted).flatMap((setup) => search(chart, { ...setup, ...limited }));
}

/** A setup for each route that the team may start on, the default first. They try no deviations of their own. */
function usualSetups(scripted: ScriptedTeam): Setup[] {
  const { maxRoute = 'deep' } = scripted.team.config;
  const isDefault = ({ route }: Setup) => Number(route === defaultRouteOf(scripted.team));
  return ownSetups(scripted)
    .filter((setup) => setup.maxRoute === maxRoute)
    .map((setup) => ({ ...setup, depth: -1 }))
    .sort((a, b) => isDefault(b) - isDefault(a));
}

/** The path with these branches, and every path that branches again after them. */
function search(chart: AnyStateMachine, setup: Setup, branches: Branch[] = []): Path[] {
  const run = new DryRun(chart, configOf(setup));
  const ahead = [...branches];
  const passed: string[] = [];
  const options: Branch[] = [];
  let length = 0;
  for (
    let at = positionOf(run.core, setup.script);
    at && length < MAX_STEPS;
    at = positionOf(run.core, setup.script)
  ) {
    const steps = takeBranch(ahead, at)?.steps;
    if (!steps && ahead.length === 0) {
      options.push(...listBranches(at, setup, branches.at(-1), passed));
      passed.push(at.id);
    }
    for (const step of steps ?? [done(at.job, setup.script.valueOf(at.job))]) run.take(step);
    length += steps?.length ?? 1;
  }
  const { status = 'stuck', reason } = run.core.outcome ?? {};
  const end = reason && reason.code !== status ? `${status} (${reason.code})` : status;
  return [
    { setup, branches, length, transitions: run.reached.transitions, end },
    ...options.flatMap((branch) => search(chart, setup, [...branches, branch])),
  ];
}

/** Removes the next branch from `ahead` and returns it with its steps, if this is its position. */
export function takeBranch(ahead: Branch[], position: Position) {
  const [next] = ahead;
  const isHere = next?.at === position.id || next?.at === firstWorkOf(position.round);
  const steps = next && isHere && stepsOf(next.deviation, position);
  return steps ? { ...ahead.shift(), steps } : undefined;
}

/** Most deviations are tried only on the first job of each kind at each depth. `passed` is since the last branch. */
function listBranches(
  position: Position,
  { depth }: Setup,
  last: Branch | undefined,
  passed: string[],
): Branch[] {
  const { id, job, script } = position;
  if (depth < 0 || passed.includes(id)) return [];
  const kindOf = (key: string) => key.replace(/\d+/g, '');
  const isFirst = job.node.lineage.length <= depth && !passed.some((key) => kindOf(key) === kindOf(id));
  return (last ? (last.deviation.next ?? []) : deviations)
    .filter((deviation) => (isFirst || (deviation.everyone && !last)) && stepsOf(deviation, position))
    .map((deviation) => ({ deviation, at: id, text: deviation.text.replace('$', () => script.nameOf(job)) }));
}

export const simplestFirst = (paths: Path[]): Path[] =>
  paths.sort((a, b) => a.branches.length - b.branches.length || a.length - b.length);

export function describePath({ setup: { route, maxRoute, lent, script }, branches, end }: Path): string {
  const start = [route, maxRoute !== 'deep' && `maxRoute ${maxRoute}`, lent && `lent ${lent}`].filter(
    Boolean,
  );
  const story = branches.map(({ text }) => text).join(', then ') || 'all goes well';
  // What a real function decides is not known until the path is run.
  return `${start.join(', ')}: ${story}${script.scripted.real.length > 0 ? '' : ` → ${end}`}`;
}
