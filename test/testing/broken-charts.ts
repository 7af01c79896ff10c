import { createMachine, enqueueActions } from 'xstate';
import { coordinatorMachine } from '../../src/machines/coordinator.js';
import { report } from '../../src/machines/notices.js';

const copy = (value) => {
  if (Array.isArray(value)) return value.map(copy);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
};

/** The production chart with one edit to its regions. */
export function editChart(edit) {
  const config = copy(coordinatorMachine.config);
  edit(config.states);
  return createMachine(config, coordinatorMachine.implementations);
}

export const unguardedWayIn = editChart(({ phase }) => {
  phase.states.digesting.on['store.done'].guard = undefined;
});

export const refusedPlanDelegates = editChart(({ phase }) => {
  phase.states.digesting.on['plan.refused'] = { target: 'delegating' };
});

export const droppedEscalation = editChart(({ phase }) => {
  phase.on['escalation.raised'] = {};
});

export const shallowerRouteState = editChart(({ route }) => {
  route.states.deep.on = { 'synthesize.done': 'standard' };
});

export const shallowerRouteAction = coordinatorMachine.provide({
  actions: {
    moveToStandard: enqueueActions(({ context, enqueue }) =>
      enqueue(report({ type: 'route.changed', from: 'deep', to: context.envelope.route, reason: 'Broken.' })),
    ),
  },
});

export const droppedSignal = editChart(({ phase }) => {
  phase.on['signal.conflict'] = {};
});

export const deafSpecialist = coordinatorMachine.provide({
  actors: {
    specialist: coordinatorMachine.implementations.actors.specialist.provide({
      actions: { putInInbox: () => {} },
    }),
  },
});

export const neverCloses = editChart(({ phase }) => {
  phase.on['run.closed'] = {};
});
