import {
  type AnyStateMachine,
  type AnyStateNodeConfig,
  type AnyTransitionConfig,
  createMachine,
  type InspectionEvent,
} from 'xstate';
import { bindCharts } from '../../runtime/core/bind-charts.js';

/** States and transitions, by names such as `coordinator.phase on pass.needed #2 [canDeepen]`. */
export interface Coverage {
  states: Set<string>;
  transitions: Set<string>;
}

/** A coordinator's chart that reports what it reaches, with all that it and its specialists could reach. */
export interface MarkedChart {
  chart: AnyStateMachine;
  all: Coverage;
}

const MARK = 'coverage.mark';

export const noCoverage = (): Coverage => ({ states: new Set(), transitions: new Set() });

/** An inspector for a marked chart. */
export const recordCoverage = (reached: Coverage) => (event: InspectionEvent) => {
  if (event.type !== '@xstate.action' || event.action.type !== MARK) return;
  const { kind, name } = event.action.params as { kind: keyof Coverage; name: string };
  reached[kind].add(name);
};

/** Copies both charts, and adds to each state and transition an action that does nothing but name it. */
export function markChart(coordinator: AnyStateMachine): MarkedChart {
  const all = noCoverage();
  const mark = (kind: keyof Coverage, name: string, actions: unknown = []) => {
    all[kind].add(name);
    return [{ type: MARK, params: { kind, name } }, actions].flat();
  };
  const markTransitions = (trigger: string, given: unknown = []) =>
    ([given].flat() as (string | AnyTransitionConfig)[]).map((one, index, { length }) => {
      const { guard, actions, ...rest } =
        typeof one === 'string' ? ({ target: one } as AnyTransitionConfig) : one;
      const name = [trigger, length > 1 && `#${index + 1}`, guard && `[${guard.type ?? guard}]`];
      return { ...rest, guard, actions: mark('transitions', name.filter(Boolean).join(' '), actions) };
    });
  const markState = (
    name: string,
    { entry, on, always, invoke, states, ...rest }: AnyStateNodeConfig,
  ): object => ({
    ...rest,
    entry: mark('states', name, entry),
    on: mapValues(on, (event, given) => markTransitions(`${name} on ${event}`, given)),
    always: always && markTransitions(`${name} always`, always),
    invoke: [invoke ?? []]
      .flat()
      .map((one) =>
        'onDone' in one ? { ...one, onDone: markTransitions(`${name} onDone`, one.onDone) } : one,
      ),
    states: mapValues(states, (key, state) => markState(`${name}.${key}`, state)),
  });
  const copy = ({ id, config, implementations }: AnyStateMachine): AnyStateMachine =>
    createMachine(markState(id, config), implementations as never);

  const specialist = copy(coordinator.implementations.actors.specialist as AnyStateMachine);
  return { chart: bindCharts(copy(coordinator).provide({ actors: { specialist } })), all };
}

const mapValues = <Value>(
  record: Record<string, Value> | undefined,
  map: (key: string, value: Value) => unknown,
) => Object.fromEntries(Object.entries(record ?? {}).map(([key, value]) => [key, map(key, value)]));
