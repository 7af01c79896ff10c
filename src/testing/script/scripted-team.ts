import * as z from 'zod/mini';
import type { Task } from '../../machines/task.js';
import type { Recording } from '../../runtime/export-run.js';
import { prepareRun, type TaskInput } from '../../runtime/prepare-run.js';
import type { SpecialistDefinition, TeamDefinition } from '../../runtime/team-definition.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { clone, fingerprint, type Json } from '../../values/json.js';
import { placeOf } from '../invariants/read-events.js';
import { withRecordedPlans } from './play-plans.js';
import { type RecordedSamples, readRecordedSamples } from './recorded-samples.js';
import { sampleOutput } from './sample-output.js';
import { MADE_UP } from './stand-in.js';

export const REAL_FUNCTIONS = ['digest', 'verify', 'arbitrate', 'synthesize', 'policy'] as const;

/** One of your functions that can run for real. A specialist never does. */
export type RealFunction = 'digest' | 'verify' | 'arbitrate' | 'synthesize' | 'policy';

/** What is real in a scripted run of your team. */
export interface ScriptOptions {
  /** Your functions to call for real, in nested teams too. A throw in one is a failure. Default: none. */
  real?: readonly RealFunction[];
  /** Default: a made-up ticket with no attachments. A real `digest` needs this or a `recording`. */
  task?: TaskInput;
  /**
   * What each specialist returns, by name. Default: a sample of its `outputSchema`, or else a stand-in on
   * which any property, call or loop works.
   */
  outputs?: Record<string, unknown>;
  /**
   * A run from `exportRun`. It gives the `task` and `outputs` that you leave out. Its plans stand in for a
   * `digest` that is not real, and its answer for such a `synthesize`.
   */
  recording?: Recording;
  /** For the real functions. Default: the team's, or else a stand-in. */
  context?: unknown;
}

export const scriptFields = {
  real: z.optional(z.array(z.enum(REAL_FUNCTIONS))),
  task: z.optional(z.unknown()),
  outputs: z.optional(z.record(z.string(), z.unknown())),
  recording: z.optional(z.unknown()),
  context: z.optional(z.unknown()),
};

/** A team with its script options, checked. */
export interface ScriptedTeam {
  team: TeamDefinition;
  real: readonly RealFunction[];
  /** The team's `digest` plays recorded plans. It counts as real, since it decides where a run goes. */
  playsPlans: boolean;
  task: Task;
  context: unknown;
  /** What the specialist at the end of `lineage` returns for the delegation at `path`. */
  outputOf(lineage: string[], path: string[]): Json;
  /** Whether the kit made this output up. */
  isSample(output: unknown): boolean;
  /** Called when a real function begins a `model` step. It throws to forbid that. */
  beforeModelCall?: () => void;
}

export const MADE_UP_TICKET = 'A made-up ticket: can the release ship today?';

/** A recording that has been read already, and whether its plans stand in for a `digest` that is not real. */
export interface RecordingUse {
  run: RecordedSamples;
  playsPlans: boolean;
}

export function readScriptedTeam(
  team: TeamDefinition,
  options: ScriptOptions,
  recorded = readRecordingOption(team, options),
): ScriptedTeam {
  const { real = [], task = recorded?.run.task, outputs = {}, context = team.defaults.context } = options;
  if (real.includes('digest') && task === undefined)
    throw new SignalboxError('invalid-options', 'A real digest needs a real task: give the option `task`.');

  const { request } = prepareRun(team, task ?? MADE_UP_TICKET);
  const played = recorded?.playsPlans && !real.includes('digest') && withRecordedPlans(team, recorded.run);
  return {
    team: played || team,
    real: played ? ['digest', ...real] : real,
    playsPlans: Boolean(played),
    task: (request as Extract<typeof request, { start: unknown }>).start.task,
    context,
    ...chooseOutputs(team, outputs, recorded?.run),
  };
}

function readRecordingOption(team: TeamDefinition, { recording }: ScriptOptions): RecordingUse | undefined {
  if (recording === undefined) return undefined;
  return { run: readRecordedSamples(recording, 'The option recording', team), playsPlans: true };
}

/** A given output comes first, then a recorded one, then one that is made up. */
function chooseOutputs(
  team: TeamDefinition,
  given: Record<string, unknown>,
  run: RecordedSamples | undefined,
): Pick<ScriptedTeam, 'outputOf' | 'isSample'> {
  const members = membersWithin(team);
  const names = members.map(({ lineage }) => lineage.at(-1));
  const unknownName = Object.keys(given).find((name) => !names.includes(name));
  if (unknownName !== undefined) {
    throw new SignalboxError(
      'invalid-options',
      `outputs names "${unknownName}", who is no specialist. Choose from: ${[...new Set(names)].join(', ')}.`,
    );
  }
  const renames = teamsWithin(team).flatMap(({ renamed }) => [...renamed]);
  const madeUp = new Set([fingerprint(MADE_UP)]);
  const samples = new Map(
    members.map(({ lineage, member }) => {
      const name = lineage.at(-1) as string;
      const isGiven = Object.hasOwn(given, name);
      const known = [name, ...renames.flatMap(([from, to]) => (to === name ? from : []))];
      // A recorded output has been through its schema's transforms, so it is not checked against it again.
      const recorded = (isGiven ? [] : (run?.outputs ?? [])).filter(
        ({ specialist, path }) => known.includes(specialist) && path.length === lineage.length,
      );
      const sample = sampleOutput(name, member, isGiven ? given[name] : undefined);
      if (!isGiven && recorded.length === 0) madeUp.add(fingerprint(sample));
      return [lineage.join('\n'), { sample, recorded }];
    }),
  );
  return {
    isSample: (output) => output !== undefined && madeUp.has(fingerprint(output)),
    outputOf(lineage, path) {
      const { sample = MADE_UP, recorded = [] } = samples.get(lineage.join('\n')) ?? {};
      const own = recorded.findLast((one) => placeOf(one.path) === placeOf(path)) ?? recorded.at(-1);
      const output = lineage.length === 0 ? run?.teams.get('')?.output : own?.output;
      return clone(output === undefined ? sample : output);
    },
  };
}

export function readOptions<Options>(fields: z.core.$ZodShape, options: Options): Options {
  requireShape(z.strictObject(fields), options, 'options', 'invalid-options');
  return options;
}

function membersWithin(
  team: TeamDefinition,
  above: string[] = [],
): { lineage: string[]; member: SpecialistDefinition }[] {
  return [...team.specialists].flatMap(([name, member]) => {
    const lineage = [...above, name];
    return [{ lineage, member }, ...(member.team ? membersWithin(member.team, lineage) : [])];
  });
}

/** A team and every team nested in it. */
export const teamsWithin = (team: TeamDefinition): TeamDefinition[] => [
  team,
  ...membersWithin(team).flatMap(({ member }) => member.team ?? []),
];

export const hasFunction = (team: TeamDefinition, name: RealFunction): boolean =>
  name === 'policy' ? team.policies.length > 0 : team.coordinator[name] !== undefined;
