import * as z from 'zod/mini';
import type { Task } from '../../machines/task.js';
import { prepareRun, type TaskInput } from '../../runtime/prepare-run.js';
import type { SpecialistDefinition, TeamDefinition } from '../../runtime/team-definition.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { clone, type Json } from '../../values/json.js';
import { sampleOutput } from './sample-output.js';
import { MADE_UP } from './stand-in.js';

export const REAL_FUNCTIONS = ['digest', 'verify', 'arbitrate', 'synthesize', 'policy'] as const;

/** One of your functions that can run for real. A specialist never does. */
export type RealFunction = 'digest' | 'verify' | 'arbitrate' | 'synthesize' | 'policy';

/** What is real in a scripted run of your team. */
export interface ScriptOptions {
  /** Your functions to call for real, in nested teams too. A throw in one is a failure. Default: none. */
  real?: readonly RealFunction[];
  /** Default: a made-up ticket with no attachments. Required when `digest` is real. */
  task?: TaskInput;
  /**
   * What each specialist returns, by name. Default: a sample of its `outputSchema`, or else a stand-in on
   * which any property, call or loop works.
   */
  outputs?: Record<string, unknown>;
  /** For the real functions. Default: the team's, or else a stand-in. */
  context?: unknown;
}

export const scriptFields = {
  real: z.optional(z.array(z.enum(REAL_FUNCTIONS))),
  task: z.optional(z.unknown()),
  outputs: z.optional(z.record(z.string(), z.unknown())),
  context: z.optional(z.unknown()),
};

/** A team with its script options, checked. */
export interface ScriptedTeam {
  team: TeamDefinition;
  real: readonly RealFunction[];
  task: Task;
  context: unknown;
  /** What the specialist at the end of `lineage` returns. */
  outputOf(lineage: string[]): Json;
}

export const MADE_UP_TICKET = 'A made-up ticket: can the release ship today?';

export function readScriptedTeam(team: TeamDefinition, options: ScriptOptions): ScriptedTeam {
  const { real = [], task, outputs = {}, context = team.defaults.context } = options;
  if (real.includes('digest') && task === undefined)
    throw new SignalboxError('invalid-options', 'A real digest needs a real task: give the option `task`.');

  const members = membersWithin(team);
  const names = members.map(({ lineage }) => lineage.at(-1));
  const unknownName = Object.keys(outputs).find((name) => !names.includes(name));
  if (unknownName !== undefined) {
    throw new SignalboxError(
      'invalid-options',
      `outputs names "${unknownName}", who is no specialist. Choose from: ${[...new Set(names)].join(', ')}.`,
    );
  }
  const samples = new Map(
    members.map(({ lineage, member }) => {
      const name = lineage.at(-1) as string;
      return [
        lineage.join('\n'),
        sampleOutput(name, member, Object.hasOwn(outputs, name) ? outputs[name] : undefined),
      ];
    }),
  );

  const { request } = prepareRun(team, task ?? MADE_UP_TICKET);
  return {
    team,
    real,
    task: (request as Extract<typeof request, { start: unknown }>).start.task,
    context,
    outputOf(lineage) {
      const sample = samples.get(lineage.join('\n'));
      return sample === undefined ? MADE_UP : clone(sample);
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
