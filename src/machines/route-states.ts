import { allowsBroadcast, arbitratesEveryConflict, type Envelope } from '../routes/envelope.js';
import type { Route } from '../routes/route.js';

const PURPOSE: Record<Route, string> = {
  fast: 'For a small, clear task.',
  standard: 'For most tasks.',
  deep: 'For a hard or contested task.',
};

/** The `description` and `meta` of a route's state, in both charts. The Stately inspector shows them. */
export function describeRoute(route: Route, envelope: Envelope) {
  const { maxDelegations, maxRounds, maxSignals, maxRecipients } = envelope;
  const description = [
    PURPOSE[route],
    `Unless the team sets others, its limits are: delegations in a plan ${maxDelegations}, plans ${maxRounds},`,
    `signals in a round ${maxSignals}, recipients of a signal ${maxRecipients}.`,
    ...(allowsBroadcast(route) ? ['A signal may go to all.'] : []),
    arbitratesEveryConflict(route)
      ? 'Any conflict is arbitrated.'
      : 'Only a blocking conflict is arbitrated.',
  ].join(' ');
  return { description, meta: { envelope } };
}
