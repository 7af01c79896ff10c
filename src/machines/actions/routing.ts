import { assertEvent, assign } from 'xstate';
import { moveToward, type Route } from '../../routes/route.js';
import type { CoordinatorContext } from '../coordinator-context.js';
import type { CoordinatorEvent } from '../coordinator-events.js';
import { enqueueActions } from '../coordinator-setup.js';
import { isOpen } from '../delegations.js';
import { isRoot } from '../node.js';
import { report } from '../notices.js';

export const startOnAssignedRoute = enqueueActions(({ context, enqueue }) => {
  enqueue.raise({ type: 'route.start', route: context.assignment.startRoute });
});

/** The entry action of a route's state. The team may have its own numbers for that route. */
export const applyEnvelope = assign<
  CoordinatorContext,
  CoordinatorEvent,
  { route: Route },
  CoordinatorEvent,
  never
>(({ context }, { route }) => ({ envelope: { route, ...context.assignment.team.envelopes[route] } }));

const reportMove = (to: Route) =>
  enqueueActions(({ context: { envelope, round }, event, enqueue }) => {
    const reason = event.type === 'route.deepen' ? event.reason : 'The plan asked for it.';
    enqueue.assign({ round: { ...round, spentOnRoute: 0, deepened: true } });
    enqueue(report({ type: 'route.changed', from: envelope.route, to, reason }));
  });

export const moveToStandard = reportMove('standard');
export const moveToDeep = reportMove('deep');

/** A new `maxRoute` never makes the route shallower: one below the current route only stops it from deepening. */
export const applyResume = enqueueActions(({ context, event, enqueue }) => {
  assertEvent(event, 'run.resume');
  const { node, assignment, envelope, delegations } = context;
  const ownLimit = isRoot(node) ? 'deep' : (assignment.team.maxRoute ?? 'deep');
  const maxRoute = event.maxRoute
    ? moveToward(ownLimit, envelope.route, event.maxRoute)
    : assignment.maxRoute;
  enqueue.assign({ assignment: { ...assignment, maxRoute, version: event.version } });
  for (const { id } of delegations.filter(isOpen)) enqueue.sendTo(id, { ...event, maxRoute });
});
