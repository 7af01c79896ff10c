import type { AnyActorRef } from 'xstate';
import type { CoordinatorContext } from '../coordinator-context.js';
import { type Delegation, discardedKeys, inputsOf } from '../delegations.js';
import type { SpecialistConfig } from '../effects.js';
import type { SpecialistInput } from '../specialist-setup.js';

interface AssignArgs {
  context: CoordinatorContext;
  self: AnyActorRef;
  spawn(logic: 'specialist', options: { id: string; input: SpecialistInput }): unknown;
}

interface Start {
  work: Delegation;
  all: Delegation[];
  config: SpecialistConfig;
  /** The key of kept work that this delegation takes the place of. */
  replaces?: string[];
}

export function spawnSpecialist(
  { context, self, spawn }: AssignArgs,
  { work, all, config, replaces = [] }: Start,
): void {
  const { node, assignment } = context;
  const { digest, route } = work;
  const earlier = [...assignment.earlier, ...discardedKeys(all, digest.handoff.to), ...replaces];
  spawn('specialist', {
    id: work.id,
    input: {
      node: { ...node, key: work.key, path: [...node.path, work.id] },
      parent: self,
      brief: { digest, route, config, earlier },
      outer: assignment,
      inputs: work.status === 'working' ? inputsOf(work, all, assignment.task.attachments) : undefined,
    },
  });
}
