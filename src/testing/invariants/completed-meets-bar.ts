import type { Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { type Events, forEachRun, placeOf, teamOf, violation } from './read-events.js';

const RULE = 'Never completed below the bar';

/**
 * Throws `invariant-broken` if a run is `completed`, or a nested team `done`, while a standing result is not
 * done, is of low confidence, has an unmet criterion or is stale; or a run while a blocking conflict stands.
 */
export function assertCompletedMeetsBar(events: Events): void {
  forEachRun(events, (run) => {
    const standing = new Map<string, Map<string, Result>>();
    for (const event of run) {
      const place = placeOf(event.path);
      const reported = () =>
        [...(standing.get(place)?.values() ?? [])].filter(({ superseded }) => !superseded);
      if (event.type === 'delegation.started') {
        standing.delete(place);
      } else if (event.type === 'delegation.finished' || event.type === 'delegation.reused') {
        if (event.result.status === 'done') requireBar(event, reported());
        const team = teamOf(event);
        standing.set(team, (standing.get(team) ?? new Map()).set(event.result.id, event.result));
      } else if (event.type === 'run.finished' && event.outcome.status === 'completed') {
        const { results, conflicts } = event.outcome;
        requireBar(event, [...results.filter((result) => !result.superseded), ...reported()]);
        const open = conflicts.find((one) => one.blocking && one.decision === undefined && !one.superseded);
        if (open) throw violation(RULE, event, `a blocking conflict from "${open.from}" is undecided`);
      }
    }
  });
}

/** The bar is stated again here, so that a fault in the runtime's own rule cannot hide itself. */
function requireBar(event: RunEvent, results: Result[]): void {
  for (const { id, status, confidence, unmet, stale } of results) {
    if (status !== 'done') throw violation(RULE, event, `"${id}" is ${status}`);
    if (unmet?.length) throw violation(RULE, event, `"${id}" left a criterion unmet`);
    if (confidence === 'low' || confidence === 'blocker')
      throw violation(RULE, event, `the confidence of "${id}" is ${confidence}`);
    if (stale) throw violation(RULE, event, `"${id}" was built on an input that has been redone`);
  }
}
