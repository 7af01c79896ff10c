import type { Phase, RunEvent } from '../../machines/run-event.js';
import {
  type Events,
  forEachRun,
  isWithin,
  placeOf,
  teamOf,
  teamOfSignal,
  violation,
} from './read-events.js';

const RULE = 'Nothing starts after an interrupt';

/**
 * Throws `invariant-broken` unless every escalation interrupts its team (the whole tree, for `policy` and
 * `unsafe`), no work starts there until a new plan is accepted, and nothing follows the run's end.
 */
export function assertNothingStartsAfterInterrupt(events: Events): void {
  forEachRun(events, (run) => {
    const phases = new Map<string, Phase>();
    const halted = new Set<string>();
    const unheeded = new Map<string, RunEvent>();
    let ended = false;

    const requireHeeded = (team: string) => {
      const escalation = unheeded.get(team);
      if (escalation) throw violation(RULE, escalation, 'the escalation did not interrupt its team');
    };
    for (const event of run) {
      const place = placeOf(event.path);
      if (ended && event.type !== 'run.finished') throw violation(RULE, event, 'the run had ended');
      if (isStart(event) && [...halted].some((team) => isWithin(teamOf(event), team)))
        throw violation(RULE, event, `"${event.path.at(-1)}" started with no new plan`);

      if (event.type === 'signal.routed' && event.signal.type === 'signal.escalation') {
        if (event.fate === 'suppressed') continue;
        const team = ['policy', 'unsafe'].includes(event.signal.reason) ? '' : teamOfSignal(event);
        halted.add(team);
        if (phases.get(team) !== 'closing') unheeded.set(team, event);
      } else if (event.type === 'phase.changed') {
        if (event.phase === 'interrupted') unheeded.delete(place);
        requireHeeded(place);
        if (['interrupted', 'steering', 'closing'].includes(event.phase)) halted.add(place);
        phases.set(place, event.phase);
      } else if (event.type === 'digest.accepted' || event.type === 'delegation.started') {
        halted.delete(place);
      } else if (event.type === 'run.finished') {
        requireHeeded('');
        // A run whose store failed, or that was handed over, is told so, but has not ended: it can be resumed.
        ended = !['store-failed', 'run-locked', 'suspended'].includes(event.outcome.reason?.code ?? '');
      }
    }
  });
}

const isStart = ({ type }: RunEvent) => type === 'delegation.started' || type === 'delegation.retrying';
