import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

/**
 * A state, or a pseudostate that stands for transitions declared on a parent. `choice` is an event that the
 * children raise to choose the next state. `any` is whichever child is active.
 */
export interface ChartNode {
  id: string;
  name: string;
  kind: 'state' | 'parallel' | 'final' | 'choice' | 'any';
  initial: boolean;
  children: ChartNode[];
}

export interface ChartEdge {
  from: string;
  to: string;
  /** Empty if it needs no event. */
  event: string;
  guard?: string;
}

/** A statechart as plain data, to be drawn. */
export interface Chart {
  root: ChartNode;
  edges: ChartEdge[];
}

/** Reads a machine's states, and those of its transitions that lead to another state. */
export function readChart(machine: AnyStateMachine): Chart {
  const edges: ChartEdge[] = [];

  function readNode(state: AnyStateNode): ChartNode {
    const children = Object.values(state.states).map(readNode);
    const pseudostates = new Map<string, ChartNode>();
    const addPseudostate = (kind: 'choice' | 'any', name: string) => {
      const id = pseudostateId(state, name);
      pseudostates.set(id, { id, name, kind, initial: false, children: [] });
      return id;
    };
    const raised = raisedWithin(state);

    for (const transition of transitionsOf(state)) {
      const { eventType: event } = transition;
      const guard = nameGuard(transition.guard);
      for (const { to, inward } of destinationsOf(transition)) {
        if (children.length > 0 && raised.has(event))
          edges.push({ from: addPseudostate('choice', event), to, event: '', guard });
        else edges.push({ from: inward ? addPseudostate('any', 'any state') : state.id, to, event, guard });
      }
    }
    return {
      id: state.id,
      name: state.key,
      kind: state.type === 'parallel' || state.type === 'final' ? state.type : 'state',
      initial: state.parent?.type === 'compound' && state.parent.initial.target[0] === state,
      children: [...children, ...pseudostates.values()],
    };
  }

  return { root: readNode(machine.root), edges };
}

const pseudostateId = (state: AnyStateNode, name: string) => `${state.id}.${name}`;

function transitionsOf(state: AnyStateNode): AnyTransitionDefinition[] {
  return [...(state.always ?? []), ...[...state.transitions.values()].flat()];
}

/** A transition's targets, and the choices that it raises. `inward` marks a parent's transition to its own child. */
function destinationsOf(transition: AnyTransitionDefinition): { to: string; inward: boolean }[] {
  const { source, target = [] } = transition;
  const choices = raisedBy(transition).flatMap((event) => {
    const handler = ancestryOf(source).find((state) => state.transitions.has(event));
    return handler ? [{ to: pseudostateId(handler, event), inward: handler === source }] : [];
  });
  const states = target.map((state) => ({ to: state.id, inward: ancestryOf(state).includes(source, 1) }));
  return [...states, ...choices];
}

/** A state, then its ancestors. */
function ancestryOf(state: AnyStateNode): AnyStateNode[] {
  return state.parent ? [state, ...ancestryOf(state.parent)] : [state];
}

function raisedBy({ actions }: AnyTransitionDefinition): string[] {
  return (actions as readonly { type?: string; event?: { type?: string } }[]).flatMap(({ type, event }) =>
    type === 'xstate.raise' && event?.type ? [event.type] : [],
  );
}

function raisedWithin(state: AnyStateNode): Set<string> {
  const below = Object.values(state.states).flatMap((child) => [...raisedWithin(child)]);
  return new Set([...transitionsOf(state).flatMap(raisedBy), ...below]);
}

function nameGuard(guard: unknown): string | undefined {
  if (guard === undefined || typeof guard === 'string') return guard;
  const { type = 'guard', params } = guard as { type?: string; params?: object };
  return params ? `${type}(${Object.values(params).join(', ')})` : type;
}
