import { type AnyActorRef, type AnyStateMachine, fromCallback } from 'xstate';
import { coordinatorMachine } from '../../machines/coordinator.js';
import type { Effect, EffectInput } from '../../machines/effects.js';
import type { RunNode } from '../../machines/node.js';
import type { Notice } from '../../machines/notices.js';
import type { EffectActor } from './commands.js';

/** Hears what the machines of one run ask for. */
export interface ChartListener {
  /** A state has invoked an effect. Returns what to call when the state is left. */
  openEffect(effect: Effect, node: RunNode, actor: EffectActor): () => void;
  notify(notice: Notice, node: RunNode): void;
}

/** `provide` builds a whole new machine, so all runs share one, and each finds its listener here. */
const listeners = new WeakMap<object, ChartListener>();

export function createRootNode(listener: ChartListener): RunNode {
  const run = {};
  listeners.set(run, listener);
  return { run, key: '', path: [], lineage: [] };
}

function notify({ context: { node } }: { context: { node: RunNode } }, notice: Notice): void {
  listeners.get(node.run)?.notify(notice, node);
}

/** Tells an effect's actor which actor runs beneath it, so that its snapshot lists that as a child. */
export const ADOPT_CHILD = 'xstate.signalbox.adopt';

function effectLogic(name: string) {
  const logic = fromCallback<{ type: string; child?: AnyActorRef }, EffectInput>(
    ({ input: { node, args }, ...actor }) =>
      listeners.get(node.run)?.openEffect({ name, args } as Effect, node, actor),
  );
  const transition: typeof logic.transition = (snapshot, event, scope) =>
    event.type === ADOPT_CHILD && event.child
      ? { ...snapshot, children: { [event.child.id]: event.child } }
      : logic.transition(snapshot, event, scope);
  return { ...logic, transition };
}

function bind(chart: AnyStateMachine): AnyStateMachine {
  const effects = Object.keys(chart.implementations.actors).filter(
    (name) => name !== 'specialist' && name !== 'team',
  );
  return chart.provide({
    actions: { notify },
    actors: Object.fromEntries(effects.map((name) => [name, effectLogic(name)])),
  });
}

/** Gives a coordinator's chart, and its specialists' chart, the action and the actors that they only declare. */
export function bindCharts(chart: AnyStateMachine): AnyStateMachine {
  const coordinator = bind(chart);
  const specialist = bind(chart.implementations.actors.specialist as AnyStateMachine);
  coordinator.implementations.actors.specialist = specialist;
  specialist.implementations.actors.team = coordinator;
  return coordinator;
}

export const boundCoordinator = bindCharts(coordinatorMachine);
