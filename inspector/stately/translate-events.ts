import type { AnyActor, AnyEventObject, AnyMachineSnapshot, InspectionEvent } from 'xstate';
import { copyPayload, copyVocabulary } from './copy-fields.js';
import { configOf, findRole, pickContext, type Role, specialistOf } from './identify-actor.js';
import { type Message, type MessageBody, PROTOCOL_VERSION } from './message.js';
import { outlineMachine } from './outline-machine.js';

/** An actor as the page knows it. An effect is not shown, so it has the name and id of the actor that invoked it. */
interface Shown {
  role: Role;
  name: string;
  sessionId: string;
  rootId: string;
  /** How many of its children have had each name. */
  names: Map<string, number>;
  lastSnapshot?: string;
}

/**
 * Turns XState's inspection events into Stately's messages. Each message is built from a list of allowed
 * fields, so a field that XState or the runtime adds later is not sent by accident.
 */
export function translateEvents(send: (message: Message) => void, payloads: boolean) {
  const known = new WeakMap<AnyActor, Shown>();
  const definitions = new WeakMap<object, string>();
  // An app's own machines may hold the run's `context` under any name.
  const showsPayloads = ({ role }: Shown) => payloads && role !== 'app';

  function post({ sessionId, rootId }: Shown, body: MessageBody): void {
    send({ ...body, _version: PROTOCOL_VERSION, id: null, sessionId, rootId, createdAt: String(Date.now()) });
  }

  /** Announces an actor at its first event, because a new actor has no state yet and may never start. */
  function show(actor: AnyActor): Shown {
    const seen = known.get(actor);
    if (seen) return seen;
    const parent = actor.options.parent && show(actor.options.parent as AnyActor);
    const role = findRole(actor, parent?.role);
    const { sessionId } = actor;
    const shown: Shown =
      parent && role === 'effect'
        ? { ...parent, role }
        : {
            role,
            name: nameOf(actor, role, parent),
            sessionId,
            rootId: parent?.rootId ?? sessionId,
            names: new Map(),
          };
    known.set(actor, shown);
    if (role !== 'effect') {
      post(shown, {
        type: '@xstate.actor',
        name: shown.name,
        parentId: parent?.sessionId,
        definition: define(actor, shown),
        snapshot: describeSnapshot(shown, actor.getSnapshot()),
      });
    }
    return shown;
  }

  function nameOf(actor: AnyActor, role: Role, parent: Shown | undefined): string {
    if (role === 'coordinator') return parent?.role === 'specialist' ? `${parent.name} coordinator` : role;
    if (parent?.role === 'effect') return `${parent.name} logic`;
    if (role !== 'specialist')
      return actor.id === actor.sessionId ? (configOf(actor)?.id ?? actor.id) : actor.id;
    // A model may have written a delegation's id, so the id counts as a payload. A specialist's name comes from
    // code.
    const name = payloads ? actor.id : specialistOf(actor);
    const count = (parent?.names.get(name) ?? 0) + 1;
    parent?.names.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  }

  function define(actor: AnyActor, shown: Shown): string {
    const config = configOf(actor);
    if (typeof config !== 'object') return JSON.stringify({ id: shown.name });
    // The `meta` of Signalbox's charts is the routes' default limits. The `meta` of a user's chart may be any data.
    const isOurs = shown.role === 'coordinator' || shown.role === 'specialist';
    const outline = () =>
      JSON.stringify(outlineMachine(config as never, { meta: isOurs || showsPayloads(shown) }));
    if (!isOurs) return outline();
    const definition = definitions.get(config) ?? outline();
    definitions.set(config, definition);
    return definition;
  }

  function describeSnapshot(shown: Shown, snapshot: unknown): object {
    const { status, value, context, output, error } = snapshot as AnyMachineSnapshot;
    if (!showsPayloads(shown)) return { status, value, context: {} };
    const data = { status, value, ...(copyPayload({ output, error }) as object) };
    return { ...data, context: copyPayload(pickContext(shown.role, context)) };
  }

  function describeEvent(shown: Shown, event: AnyEventObject): object {
    if (event.type === 'xstate.init' || event.type === 'run.published') return { type: event.type };
    return {
      ...(showsPayloads(shown) ? (copyPayload(event) as object) : copyVocabulary(event)),
      type: event.type,
    };
  }

  return (inspected: InspectionEvent): void => {
    if (inspected.type !== '@xstate.event' && inspected.type !== '@xstate.snapshot') return;
    const shown = show(inspected.actorRef as AnyActor);
    const { event } = inspected;
    if (inspected.type === '@xstate.event') {
      if (isInternal(shown, event)) return;
      const source = inspected.sourceRef && show(inspected.sourceRef as AnyActor).sessionId;
      const sourceId = source === shown.sessionId ? undefined : source;
      return post(shown, { type: '@xstate.event', sourceId, event: describeEvent(shown, event) });
    }
    if (shown.role === 'effect') return;
    const snapshot = describeSnapshot(shown, inspected.snapshot);
    const text = JSON.stringify(snapshot);
    if (text === shown.lastSnapshot) return;
    shown.lastSnapshot = text;
    post(shown, { type: '@xstate.snapshot', event: describeEvent(shown, event), snapshot });
  };
}

/**
 * Whether an event is left off the page. An effect shows only the signals that it gets from the user's own logic.
 * `specialist.signalled` only carries a signal to its sender's actor, which then sends it on to the coordinator.
 */
function isInternal({ role }: Shown, { type }: AnyEventObject): boolean {
  if (role === 'effect') return !type.startsWith('signal.');
  return type === 'run.published' || type === 'specialist.signalled';
}
