import type { AnyStateMachine } from 'xstate';
import * as z from 'zod/mini';
import { coordinatorMachine } from '../../machines/coordinator.js';
import type { Status } from '../../machines/outcome.js';
import { ROUTES } from '../../routes/route.js';
import type { AnyTeam } from '../../runtime/create-team.js';
import { count } from '../../runtime/run-options.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { explainMissingPeer } from '../../values/optional-peer.js';
import { findIncompletion } from '../paths/check-completion.js';
import { markChart } from '../paths/coverage.js';
import { recoveryPaths } from '../paths/find-paths.js';
import { runPath } from '../paths/run-path.js';
import {
  readOptions,
  readScriptedTeam,
  type ScriptedTeam,
  type ScriptOptions,
  scriptFields,
} from '../script/scripted-team.js';
import { RandomRun, type Scenario } from './random-run.js';

/** How to explore. */
export interface ExploreOptions extends ScriptOptions {
  /** Default 100. */
  runs?: number;
  /** The same seed makes the same runs of the same team, within one release. Default 1. */
  seed?: number;
  /** From a failure's message. Makes that one shrunk run again. */
  replay?: string;
}

/** What an exploration tried. */
export interface Exploration {
  runs: number;
  /** How many runs ended in each status. */
  statuses: Partial<Record<Status, number>>;
}

type FastCheck = typeof import('fast-check');

const fields = {
  ...scriptFields,
  runs: count(1),
  seed: z.optional(z.int()),
  replay: z.optional(z.string().check(z.regex(/^-?\d+(:\d+)+$/, "must be as a failure's message gave it"))),
};

/**
 * Runs your team with scripted functions, in seeded random orders of arrival, with failures, timeouts,
 * questions, budgets, crashes and cancellation. Rejects with `exploration-failed` and the shrunk steps when a
 * run breaks an invariant, loses a signal or does not end, when a real function throws, when a real `digest`
 * names what does not exist or never stops planning, and when no run can complete. Needs `fast-check`.
 *
 * @example
 * const { statuses } = await exploreTeam(team, { runs: 200, real: ['synthesize'] });
 */
export async function exploreTeam(team: AnyTeam, options: ExploreOptions = {}): Promise<Exploration> {
  return exploreChart(team, options);
}

export async function exploreChart(
  team: AnyTeam,
  options: ExploreOptions,
  chart?: AnyStateMachine,
): Promise<Exploration> {
  const { runs = 100, seed = 1, replay } = readOptions(fields, options);
  const scripted = readScriptedTeam(definitionOf(team), options);
  const fc = await import('fast-check').catch(
    explainMissingPeer({ neededBy: 'exploreTeam', install: '--save-dev fast-check' }),
  );
  const statuses: Exploration['statuses'] = {};
  let failedSteps: string[] = [];

  const property = fc.asyncProperty(scenarios(fc), async (scenario) => {
    const run = new RandomRun(scripted, scenario, chart);
    try {
      const { status } = await run.run();
      statuses[status] = (statuses[status] ?? 0) + 1;
    } catch (error) {
      failedSteps = run.steps;
      throw error;
    }
  });
  const [replaySeed, ...path] = replay?.split(':') ?? [];
  const details = await fc.check(
    property,
    replay
      ? { seed: Number(replaySeed), path: path.join(':'), numRuns: 1, endOnFailure: true }
      : { seed, numRuns: runs },
  );
  if (!details.failed) {
    if (scripted.real.length > 0 && !replay) await checkQuietRuns(chart ?? coordinatorMachine, scripted);
    return { runs: details.numRuns, statuses };
  }

  const message = [
    toReason(details.errorInstance, '').message,
    ...failedSteps.map((step, index) => `  ${index + 1}. ${step}`),
    `Run it again with the option replay: '${details.seed}:${details.counterexamplePath}'`,
  ];
  throw new SignalboxError('exploration-failed', message.join('\n'), { cause: details.errorInstance });
}

/** Random runs are seldom free of trouble for long, so they cannot show that planning stops or that a run completes. */
async function checkQuietRuns(chart: AnyStateMachine, scripted: ScriptedTeam): Promise<void> {
  const marked = markChart(chart).chart;
  try {
    for (const path of recoveryPaths(marked, scripted)) await runPath(marked, path);
    const found = await findIncompletion(marked, scripted);
    if (found && !found.mayBeData) throw new Error(found.message);
  } catch (cause) {
    throw new SignalboxError('exploration-failed', toReason(cause, '').message, { cause });
  }
}

function scenarios(fc: FastCheck) {
  // Unbiased, or most numbers would be tiny or huge, and pick the same few acts.
  const number = fc.noBias(fc.nat(1023));
  const sometimes = <Value>(value: import('fast-check').Arbitrary<Value>) =>
    fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(undefined), weight: 5 }, value);
  const race = fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(0), weight: 2 }, fc.nat(12));
  return fc.record<Scenario>({
    route: fc.constantFrom(...ROUTES),
    maxRoute: fc.constantFrom('deep', 'deep', 'standard', 'fast'),
    concurrency: fc.constantFrom(16, 2, 1),
    budget: fc.record({
      totalTokens: sometimes(fc.constantFrom(1000, 400)),
      timeMs: sometimes(fc.constantFrom(900_000, 1500)),
      delegations: sometimes(fc.nat(6)),
    }),
    choices: fc.noBias(
      fc.array(fc.record({ mover: number, act: number, detail: number, race }), {
        maxLength: 80,
        size: 'max',
      }),
    ),
  });
}
