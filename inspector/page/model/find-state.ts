import type { Phase, RunEvent } from '../../../src/machines/run-event.js';
import type { Route } from '../../../src/routes/route.js';
import { laneKey } from './read-lanes.js';

/** The state of one coordinator after a step. */
export interface TeamState {
  route: Route | undefined;
  /** The phases that it has been in, ending in the current one. Empty before a nested team starts. */
  phases: Phase[];
  activity: 'working' | 'waiting';
}

export function findState(events: RunEvent[], step: number, team: string): TeamState {
  const state: TeamState = { route: undefined, phases: [], activity: 'working' };
  for (const event of events.slice(0, step + 1)) {
    state.activity = event.type === 'run.waiting' ? 'waiting' : 'working';
    if (laneKey(event.path) !== team) continue;
    if (event.type === 'run.started' || event.type === 'delegation.started')
      Object.assign(state, { route: event.route, phases: ['starting'] });
    if (event.type === 'route.changed') state.route = event.to;
    if (event.type === 'phase.changed') state.phases.push(event.phase);
    if (event.type === 'run.finished' || event.type === 'delegation.finished') state.phases.push('closed');
  }
  return state;
}
