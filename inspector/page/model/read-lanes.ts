import { meetsBar, type Result } from '../../../src/machines/outcome.js';
import type { Phase, RunEvent } from '../../../src/machines/run-event.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import type { WorkKey } from '../../viewer/protocol.js';

/** A range of steps. A step is an index into the run's events. `to` is absent until the range ends. */
export interface Span {
  from: number;
  to?: number;
}

/** One delegation, from its digest's acceptance to its result. */
export interface Work extends Span, WorkKey {
  accepted: RunEventOf<'digest.accepted'>;
  /** The delegation of the nested team that made this one. */
  parent?: Work;
  started?: number;
  /** The attempts that failed and were tried again. */
  retries: RunEventOf<'delegation.retrying'>[];
  result?: Result;
  /** It was redone, or a correction stopped it, or that happened to its team. */
  superseded: boolean;
  /** One of its inputs has since been redone. */
  stale: boolean;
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
  function addWork(path: string[], fields: Pick<Work, 'from' | 'accepted'>): void {
    const { works } = laneAt(path);
    const parent = laneAt(path.slice(0, -1)).works.at(-1);
    works.push({ path, nth: works.length, parent, retries: [], superseded: false, stale: false, ...fields });
  }

  for (const [step, event] of events.entries()) {
    const lane = laneAt(event.path);
    const work = lane.works.at(-1);
    const end = (span: Span | undefined) => span && Object.assign(span, { to: span.to ?? step });
    switch (event.type) {
      case 'digest.accepted':
        addWork([...event.path, event.id], { from: step, accepted: event });
        break;
      case 'delegation.started':
        // Work that a fork has kept starts after all if redone work signals it.
        if (work) Object.assign(work, { started: step, to: undefined, result: undefined });
        break;
      case 'delegation.retrying':
        work?.retries.push(event);
        break;
      case 'delegation.reused':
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
  const ordered = flatten(laneAt([]));
  markOutdated(ordered, lanes);
  return ordered;
}

/** A result's own marks are those of the moment when it finished, so they are worked out from what came later. */
function markOutdated(ordered: Lane[], lanes: Map<string, Lane>): void {
  for (const { works } of ordered)
    for (const work of works)
      work.superseded = work !== works.at(-1) || !!work.result?.superseded || !!work.parent?.superseded;
  for (const work of ordered.flatMap(({ works }) => works)) {
    const sourceOf = (id: string) =>
      lanes
        .get(laneKey([...work.path.slice(0, -1), id]))
        ?.works.findLast(
          (other) =>
            other !== work && other.parent === work.parent && other.from < (work.started ?? work.to ?? 0),
        );
    const inputs = work.accepted.digest.handoff.inputs ?? [];
    work.stale = !!work.result?.stale || (!work.superseded && inputs.some((id) => sourceOf(id)?.superseded));
  }
}

/** A delegation that ended without a result was never dispatched, so it is shown as cancelled. */
export function statusOf({ result, started, to }: Work): Result['status'] | 'running' | 'queued' {
  if (result) return result.status;
  if (to !== undefined) return 'cancelled';
  return started === undefined ? 'queued' : 'running';
}

/** Whether it stands, has ended, and is not good enough for the run to complete on. */
export const fallsShort = ({ result, superseded, stale }: Work): boolean =>
  result !== undefined && !superseded && (stale || !meetsBar(result));

/** Whether an event at this step happened during the delegation, or before the next with its id began. */
export function covers(work: Work, lanes: Lane[], step: number): boolean {
  const next = lanes.find(({ key }) => key === laneKey(work.path))?.works[work.nth + 1];
  return step >= work.from && step < (next?.from ?? Infinity);
}
