import type { AnyActorLogic, AnyActorRef, OutputFrom } from 'xstate';
import { requireShape } from '../values/check-shape.js';
import type { StandardSchema } from '../values/standard-schema.js';
import type { Awaitable, ExecuteArgs } from './functions.js';
import { type SpecialistOptions, specialistSchema } from './team-definition.js';

/**
 * The input of a specialist that is the user's own actor logic: what `execute` gets, with events in place of `send`
 * and `inbox`. Its `context` is not enumerable, so copying the input into a machine shows it to no inspector.
 */
export interface LogicInput<Context = unknown> extends Omit<ExecuteArgs<Context>, 'send' | 'inbox'> {
  /** Send it signals, as events. */
  parent: AnyActorRef;
}

declare const types: unique symbol;

/** A member of a team, made by `specialist` or `asSpecialist`. */
export interface Specialist<Output = unknown, Context = unknown> {
  readonly description: string;
  /** Carries its types, and is absent at run time. */
  readonly [types]?: (context: Context) => Output;
}

// Without `NoInfer`, one that is written inside `createTeam` would take `never` from `Specialists` as its context.

/**
 * Makes a specialist whose output is checked, and typed, by a Standard Schema.
 *
 * @example
 * const billing = specialist({
 *   description: 'Looks up charges',
 *   outputSchema: z.object({ cents: z.number() }),
 *   execute: ({ digest, step }) => step('look-up', () => findCharge(digest.problemStatement)),
 * });
 */
export function specialist<Output, Context = unknown>(
  options: SpecialistOptions & { outputSchema: StandardSchema<Output> } & (
      | { execute(args: ExecuteArgs<Context>): unknown }
      | { logic: AnyActorLogic }
    ),
): Specialist<Output, NoInfer<Context>>;
/**
 * Makes a specialist from a function. It gets a digest and the inputs that the digest names, never the ticket.
 *
 * @example
 * const migrations = specialist({
 *   description: 'Finds schema changes that lose data',
 *   execute: ({ inputs }) => String(inputs.diff).match(/DROP COLUMN \w+/g) ?? [],
 * });
 */
export function specialist<Output, Context = unknown>(
  options: SpecialistOptions & {
    execute(args: ExecuteArgs<Context>): Awaitable<Output>;
    outputSchema?: StandardSchema;
  },
): Specialist<Output, NoInfer<Context>>;
/**
 * Makes a specialist from your own XState logic. It takes `LogicInput`, and its output is the result.
 *
 * @example
 * const dryRun = specialist({ description: 'Tries a migration on a copy', logic: dryRunMachine });
 */
export function specialist<Logic extends AnyActorLogic>(
  options: SpecialistOptions & { logic: Logic },
): Specialist<OutputFrom<Logic>>;
export function specialist(options: SpecialistOptions): Specialist {
  return requireShape(specialistSchema, options, 'specialist', 'invalid-team');
}
