import type { Result } from '../../../src/machines/outcome.js';
import type { Phase, RunEvent } from '../../../src/machines/run-event.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';

/** A range of steps. A step is an index into the run's events. `to` is absent until the range ends. */
export interface Span {
  from: number;
  to?: number;
}

/** One delegation, from its digest's acceptance to its result. */
export interface Work extends Span {
  accepted: RunEventOf<'digest.accepted'>;
  started?: number;
  result?: Result;
}

/** The root coordinator, or all the delegations that had one id in one team. */
export interface Lane {
  key: string;
  path: string[];
  works: Work[];
  /** Only the root and nested teams have phases. */
  phases: (Span & { phase: Phase })[];
  questions: (Span & { id: string })[];
  children: Lane[];
}

export const laneKey = (path: readonly string[]): string => JSON.stringify(path);

/** Returns the lanes from top to bottom. The lanes of a team's specialists follow the team's lane. */
export function readLanes(events: RunEvent[]): Lane[] {
  const lanes = new Map<string, Lane>();
  function laneAt(path: string[]): Lane {
    const key = laneKey(path);
    const known = lanes.get(key);
    if (known) return known;
    const lane = { key, path, works: [], phases: [], questions: [], children: [] };
    lanes.set(key, lane);
    if (path.length > 0) laneAt(path.slice(0, -1)).children.push(lane);
    return lane;
  }

  for (const [step, event] of events.entries()) {
    const lane = laneAt(event.path);
    const work = lane.works.at(-1);
    const end = (span: Span | undefined) => span && Object.assign(span, { to: span.to ?? step });
    switch (event.type) {
      case 'digest.accepted':
        laneAt([...event.path, event.id]).works.push({ from: step, accepted: event });
        break;
      case 'delegation.started':
        if (work) work.started = step;
        break;
      case 'delegation.finished':
        if (work) Object.assign(work, { to: step, result: event.result });
        end(lane.phases.at(-1));
        break;
      case 'phase.changed':
        end(lane.phases.at(-1));
        lane.phases.push({ from: step, phase: event.phase });
        break;
      case 'question.asked':
        lane.questions.push({ from: step, id: event.question.id });
        break;
      case 'question.answered':
      case 'question.withdrawn':
        end(lane.questions.find(({ id }) => id === event.id));
        break;
      case 'run.finished':
        for (const { works, phases, questions } of lanes.values())
          [...works, ...phases, ...questions].forEach(end);
    }
  }

  const flatten = (lane: Lane): Lane[] => [lane, ...lane.children.flatMap(flatten)];
  return flatten(laneAt([]));
}

/** A delegation that ended without a result was never dispatched, so it is shown as cancelled. */
export function statusOf({ result, started, to }: Work): Result['status'] | 'running' | 'queued' {
  if (result) return result.status;
  if (to !== undefined) return 'cancelled';
  return started === undefined ? 'queued' : 'running';
}
