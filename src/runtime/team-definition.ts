import type { AnyActorLogic } from 'xstate';
import * as z from 'zod/mini';
import { flawInId } from '../digest/check-id.js';
import type { TeamConfig } from '../machines/effects.js';
import { type EnvelopeOverrides, resolveEnvelopes } from '../routes/envelope.js';
import { requireShape } from '../values/check-shape.js';
import { SignalboxError } from '../values/error.js';
import { isRecord } from '../values/json.js';
import { isStandardSchema, type StandardSchema } from '../values/standard-schema.js';
import type { Coordinator, ExecuteArgs, Policy } from './functions.js';
import { aFunction, aName, anObject, count, type RunOptions, runOptionFields } from './run-options.js';
import { memoryStore } from './store/memory-store.js';
import type { Store } from './store/store.js';

/** A team's options, checked and with their defaults filled in. */
export interface TeamDefinition {
  config: TeamConfig;
  coordinator: Coordinator;
  specialists: Map<string, SpecialistDefinition>;
  /** Old names of specialists, each with its name of today. */
  renamed: Map<string, string>;
  policies: Policy[];
  streamUnjudged: boolean;
  recordPrompts: boolean;
  store: Store;
  concurrency: number;
  defaults: RunOptions;
}

/** What every specialist may be given. */
export interface SpecialistOptions {
  /** What it is good for. The coordinator sees it in the roster. */
  description: string;
  /**
   * For each attempt, not counting time spent waiting for a slot or a person.
   * @default 30 minutes
   */
  timeoutMs?: number;
  /**
   * Further attempts after a failure. The first waits 250 ms, and each later one twice as long.
   * @default 0
   */
  maxRetries?: number;
}

/** What a `Specialist` holds: exactly one of `execute`, `logic` and `team`. */
export interface SpecialistDefinition extends SpecialistOptions {
  execute?: (args: ExecuteArgs) => unknown;
  logic?: AnyActorLogic;
  team?: TeamDefinition;
  outputSchema?: StandardSchema;
}

const specialistFields = {
  description: z.string(),
  execute: z.optional(aFunction),
  logic: z.optional(
    z.custom(
      (logic) => typeof (logic as AnyActorLogic | null)?.transition === 'function',
      'must be XState actor logic',
    ),
  ),
  outputSchema: z.optional(z.custom(isStandardSchema, 'must be a Standard Schema, such as a zod schema')),
  timeoutMs: z.optional(z.number().check(z.gt(0))),
  maxRetries: count(0),
  team: z.optional(z.unknown()),
};

export const specialistSchema = z
  .strictObject(specialistFields)
  .check(
    z.refine(
      ({ execute, logic, team }) => [execute, logic, team].filter(Boolean).length === 1,
      'needs either execute or logic',
    ),
  ) as z.ZodMiniType<SpecialistDefinition>;

const DEFAULT_CONCURRENCY = 16;

const envelope = z.optional(
  z.strictObject({
    maxDelegations: count(1),
    maxRounds: count(1),
    maxSignals: count(0),
    maxRecipients: count(0),
  }),
);
const optionalFunction = z.optional(aFunction);

const teamSchema = z.strictObject({
  ...runOptionFields,
  name: aName,
  coordinator: z.object({
    digest: aFunction,
    verify: optionalFunction,
    arbitrate: optionalFunction,
    synthesize: optionalFunction,
  }),
  specialists: anObject,
  store: z.optional(
    z.custom<Store>(
      (store) => isRecord(store) && !!store.journal && !!store.knowledge,
      'must be a store, with a journal and knowledge',
    ),
  ),
  policy: z.optional(
    z.custom(
      (given) => [given].flat().every((one) => typeof one === 'function'),
      'must be a function or a list of them',
    ),
  ),
  routes: z.optional(z.strictObject({ fast: envelope, standard: envelope, deep: envelope })),
  concurrency: count(1),
  streamUnjudged: z.optional(z.boolean()),
  recordPrompts: z.optional(z.boolean()),
  renamed: z.optional(z.record(z.string(), z.string())),
});

export function defineTeam(options: { coordinator: unknown }): TeamDefinition {
  const checked = requireShape(teamSchema, options, 'team', 'invalid-team');
  const {
    name,
    specialists,
    store,
    policy = [],
    routes,
    concurrency,
    renamed = {},
    streamUnjudged = false,
    recordPrompts = true,
    coordinator: _copy,
    ...defaults
  } = checked;
  checkNames(Object.keys(specialists));
  return {
    config: {
      name,
      envelopes: resolveEnvelopes(routes as EnvelopeOverrides),
      ...(defaults.maxRoute && { maxRoute: defaults.maxRoute }),
    },
    // The object itself, since its methods may use `this`.
    coordinator: options.coordinator as Coordinator,
    specialists: new Map(
      Object.entries(specialists).map(([name, member]) => [
        name,
        requireShape(specialistSchema, member, `specialist "${name}"`, 'invalid-team'),
      ]),
    ),
    renamed: readRenamed(renamed, specialists),
    policies: [policy].flat() as Policy[],
    streamUnjudged,
    recordPrompts,
    store: store ?? memoryStore(),
    concurrency: concurrency ?? DEFAULT_CONCURRENCY,
    defaults: defaults as RunOptions,
  };
}

/** A name is its delegation's default id, and the gate reads it ignoring case. */
function checkNames(names: string[]): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(name.toLowerCase());
    const flaw = twin === undefined ? flawInId(name) : `differs from "${twin}" only by case`;
    if (flaw)
      throw new SignalboxError('invalid-team', `Invalid team: the specialist's name "${name}" ${flaw}.`);
    seen.set(name.toLowerCase(), name);
  }
}

function readRenamed(renamed: Record<string, string>, specialists: object): Map<string, string> {
  const refuse = (problem: string) => new SignalboxError('invalid-team', `Invalid team: renamed ${problem}.`);
  for (const [from, to] of Object.entries(renamed)) {
    if (Object.hasOwn(specialists, from))
      throw refuse(`has "${from}" as an old name, but a specialist still has it`);
    if (!Object.hasOwn(specialists, to))
      throw refuse(`gives "${from}" the name "${to}", which no specialist has`);
  }
  return new Map(Object.entries(renamed));
}

/** The teams from the root down to the one that `lineage` names. */
export function teamsAlong(root: TeamDefinition, lineage: string[]): TeamDefinition[] {
  const teams = [root];
  for (const name of lineage) {
    const inner = teams.at(-1)?.specialists.get(name)?.team;
    if (!inner)
      throw new SignalboxError('wrong-team', `The team no longer has a nested team "${name}".`, {
        retryable: false,
      });
    teams.push(inner);
  }
  return teams;
}

/** A registered symbol, so that the command and the adapters can use a team made by another installed copy. Its number changes with `TeamDefinition`. */
export const DEFINITION = Symbol.for('xstate-signalbox.team.2');

export function definitionOf(team: unknown): TeamDefinition {
  const definition = (team as { [DEFINITION]?: TeamDefinition } | undefined)?.[DEFINITION];
  if (definition) return definition;
  throw new SignalboxError(
    'invalid-team',
    'Expected a team made by createTeam() of this version of xstate-signalbox.',
  );
}
