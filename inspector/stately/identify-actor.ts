import type { AnyActor, AnyStateMachine } from 'xstate';
import { coordinatorMachine } from '../../src/machines/coordinator.js';
import type { CoordinatorContext } from '../../src/machines/coordinator-context.js';
import { specialistMachine } from '../../src/machines/specialist.js';
import type { SpecialistContext } from '../../src/machines/specialist-setup.js';

/** `logic` is the user's own logic inside a team, and `app` is any actor outside a team. */
export type Role = 'coordinator' | 'specialist' | 'effect' | 'logic' | 'app';

export const configOf = (actor: AnyActor) => (actor.logic as Partial<AnyStateMachine>).config;

/** Compares machines by id and states, because the command and the team may use different copies of this package. */
function isMachine(actor: AnyActor, { id, states }: AnyStateMachine): boolean {
  const config = configOf(actor);
  return config?.id === id && Object.keys(states).every((key) => config.states?.[key]);
}

export function findRole(actor: AnyActor, parent: Role = 'app'): Role {
  if (isMachine(actor, coordinatorMachine)) return 'coordinator';
  if (isMachine(actor, specialistMachine)) return 'specialist';
  if (parent === 'coordinator' || parent === 'specialist') return 'effect';
  return parent === 'app' ? 'app' : 'logic';
}

export function specialistOf(actor: AnyActor): string {
  return (actor.getSnapshot().context as SpecialistContext).brief.digest.handoff.to;
}

/** Picks the useful part of an actor's context. The whole context is too large to send at every step. */
export function pickContext(role: Role, context: unknown): unknown {
  if (role === 'specialist') {
    const { brief, inputs } = context as SpecialistContext;
    return { digest: brief.digest, route: brief.route, inputs };
  }
  if (role !== 'coordinator') return context;
  const { assignment, envelope, round } = (context ?? {}) as Partial<CoordinatorContext>;
  return { ticket: assignment?.task?.ticket, route: envelope?.route, round: round?.number };
}
