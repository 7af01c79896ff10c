import type { RunEvent } from '../../../src/machines/run-event.js';

/** `even` gives each event its own space. `time` spaces events by their timestamps. */
export type Spacing = 'even' | 'time';

const TIME_SHARE: Record<Spacing, number> = { even: 0.35, time: 1 };
/** With more signals than this, each signal gets less width, so that the phases stay visible. */
const SIGNALS_AT_FULL_WIDTH = 60;

/** A wait for a person or a restart may last days, and counts as no time. */
const timeWorked = (event: RunEvent, last: RunEvent): number =>
  last.type === 'run.waiting' || event.type === 'run.resumed' ? 0 : Math.max(0, event.at - last.at);

/** How long a run has worked, in milliseconds. */
export const workingTime = (events: RunEvent[]): number =>
  events.reduce((sum, event, step) => sum + timeWorked(event, events[step - 1] ?? event), 0);

/** Each step's place from 0 to 1. */
export function placeSteps(events: RunEvent[], spacing: Spacing): number[] {
  const signals = events.filter(({ type }) => type === 'signal.routed').length;
  const signalRoom = Math.min(1, Math.max(SIGNALS_AT_FULL_WIDTH, events.length - signals) / signals);
  const times = accumulate(events, timeWorked);
  const rooms = accumulate(events, ({ type }) => (type === 'signal.routed' ? signalRoom : 1));
  const share = times.at(-1) ? TIME_SHARE[spacing] : 0;
  return rooms.map((room, step) => (1 - share) * room + share * (times[step] ?? 0));
}

/** Running totals, as shares of the whole. */
function accumulate(events: RunEvent[], measure: (event: RunEvent, last: RunEvent) => number): number[] {
  let total = 0;
  const totals = events.map((event, step) => {
    const last = events[step - 1];
    total += last ? measure(event, last) : 0;
    return total;
  });
  return totals.map((sum) => sum / (total || 1));
}

/** The last step at or before a place. */
export function stepAt(places: number[], place: number): number {
  return Math.max(
    0,
    places.findLastIndex((candidate) => candidate <= place),
  );
}
