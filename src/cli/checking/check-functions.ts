import type { TeamDefinition } from '../../runtime/team-definition.js';
import { goOffline } from '../../testing/go-offline.js';
import { checkPaths, isRefusal, type PathReport } from '../../testing/paths/check-paths.js';
import {
  hasFunction,
  REAL_FUNCTIONS,
  type RealFunction,
  readScriptedTeam,
  type ScriptedTeam,
  teamsWithin,
} from '../../testing/script/scripted-team.js';
import type { Samples } from './read-samples.js';

/** One run of all the paths, with some of the team's functions real. */
export interface Pass {
  /** The team's own functions that were real. */
  real: RealFunction[];
  /** Whether recorded plans stood in for `digest`. */
  playsPlans: boolean;
  report: PathReport;
  /** Why the pass shows nothing about its functions. */
  skipped?: 'outside' | 'made-up';
  /** The first line of a refusal of made-up data. */
  refusal?: string;
}

export const functionsOf = (team: TeamDefinition): RealFunction[] =>
  REAL_FUNCTIONS.filter((name) => teamsWithin(team).some((one) => hasFunction(one, name)));

export const hasTask = ({ task, recorded }: Samples): boolean => task !== undefined || recorded !== undefined;

export function script(
  team: TeamDefinition,
  samples: Samples,
  real: RealFunction[],
  playsPlans = false,
): ScriptedTeam {
  const { recorded, ...options } = samples;
  return readScriptedTeam(team, { ...options, real }, recorded && { run: recorded, playsPlans });
}

/** The functions that `--real` names, together. Each path may cost a call to a model, so a refusal ends the pass. */
export async function checkOnline(
  team: TeamDefinition,
  samples: Samples,
  real: RealFunction[],
): Promise<Pass[]> {
  const scripted = script(team, samples, real, true);
  if (scripted.real.length === 0) return [];
  const report = await checkPaths(scripted, { givesUp: ({ failures }) => failures.some(isRefusal) });
  return [{ real, playsPlans: scripted.playsPlans, report }];
}

/** Each function alone, so that a fault in one hides none in another, and then together on the team's own plans. */
export async function checkOffline(team: TeamDefinition, samples: Samples): Promise<Pass[]> {
  const passes: Pass[] = [];
  const run = async (real: RealFunction[], playsPlans: boolean) => {
    const pass = await runOffline(script(team, samples, real, playsPlans), real);
    passes.push(pass);
    return pass;
  };

  const digest = hasTask(samples) ? await run(['digest'], false) : undefined;
  const played = digest?.skipped && samples.recorded ? await run([], true) : undefined;
  const playsPlans = played !== undefined && hasPassed(played);
  const others: Pass[] = [];
  for (const name of functionsOf(team)) if (name !== 'digest') others.push(await run([name], playsPlans));
  if (!digest || !hasPassed(digest)) return passes;

  // A function that refused scripted plans may accept the real ones. If it does not, the rest go on without it.
  const namesOf = (some: Pass[]) => some.flatMap(({ real }) => real);
  const passed = namesOf(others.filter(hasPassed));
  const unsure = namesOf(others.filter(({ skipped }) => skipped === 'made-up'));
  if (unsure.length > 0) {
    if (!(await run(['digest', ...passed, ...unsure], false)).skipped) return passes;
    passes.pop();
  }
  if (passed.length > 0) await run(['digest', ...passed], false);
  return passes;
}

const hasPassed = ({ skipped, report }: Pass) => !skipped && report.failures.length === 0;

/** Nobody asked for these functions to be called, so what keeps them from being checked is no fault. */
async function runOffline(scripted: ScriptedTeam, real: RealFunction[]): Promise<Pass> {
  const offline = goOffline();
  const found = await checkPaths(
    { ...scripted, beforeModelCall: offline.refuse },
    { givesUp: offline.wasTried },
  ).finally(offline.end);
  const refusal = found.failures.find(isRefusal)?.message.split('\n')[0];
  const failures = offline.wasTried() ? [] : found.failures.filter((failure) => !isRefusal(failure));
  const pass = { real, playsPlans: scripted.playsPlans, report: { ...found, failures } };
  if (offline.wasTried()) return { ...pass, skipped: 'outside' };
  return refusal && failures.length === 0 ? { ...pass, skipped: 'made-up', refusal } : pass;
}
