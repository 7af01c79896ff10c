import { type AnyActorLogic, type AnyActorRef, type AnyEventObject, createActor, fromCallback } from 'xstate';
import type { Signal } from '../../signals/signal.js';
import { ADOPT_CHILD } from '../core/bind-charts.js';
import type { EffectActor } from '../core/commands.js';
import type { Brief } from '../functions.js';
import type { LogicInput } from '../specialist.js';
import type { CallSession } from './session.js';

/**
 * Runs the user's logic as a child of the effect's actor. The machines never hear from it directly:
 * what it sends its parent goes through the journal like any signal, so a replay need not start it.
 */
export function runLogic(
  logic: AnyActorLogic,
  brief: Brief,
  { context, ...toolkit }: Omit<LogicInput, keyof Brief | 'parent'>,
  session: CallSession,
  send: (signal: Signal) => void,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const { self: parent, receive } = session.environment.actor ?? standInParent();
    receive((event) => {
      try {
        if (!event.type.startsWith('xstate.')) send(event as Signal);
      } catch (error) {
        reject(error);
      }
    });

    const input = Object.defineProperty({ ...brief, ...toolkit, parent }, 'context', { value: context });
    const actor = createActor(logic, { id: 'logic', parent, input });
    // XState sends an actor's input to every inspector when it starts. The logic has read its own by now.
    Object.assign(actor.options, { input: { ...brief, parent } });
    parent.send({ type: ADOPT_CHILD, child: actor });
    actor.subscribe({ complete: () => resolve(actor.getSnapshot().output), error: reject });
    session.onEnd(() => stopTree(actor));
    const passOn = () => {
      for (const signal of session.takeSignals())
        if (actor.getSnapshot().status === 'active') actor.send(signal);
    };
    actor.start();
    session.onSignal(passOn);
    passOn();
  });
}

/** Only a root actor has a `stop` that works, and a machine whose action threw leaves its children running. */
function stopTree(actor: AnyActorRef): void {
  const { status, children = {} } = actor.getSnapshot();
  if (status === 'active') actor.send({ type: 'xstate.stop' });
  for (const child of Object.values<AnyActorRef>(children)) stopTree(child);
}

/** For a worker, where the machines are in another process. */
function standInParent(): Pick<EffectActor, 'self' | 'receive'> {
  let listener: ((event: AnyEventObject) => void) | undefined;
  const self = createActor(fromCallback(({ receive }) => receive((event) => listener?.(event)))).start();
  return {
    self,
    receive(given) {
      listener = given;
    },
  };
}
