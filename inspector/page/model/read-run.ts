import type { Outcome, Question } from '../../../src/machines/outcome.js';
import type { RunEvent } from '../../../src/machines/run-event.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import type { Json } from '../../../src/values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../../src/values/usage.js';
import type { ShownRun } from '../../status-of-run.js';
import { type Briefing, readBriefings } from './read-briefings.js';
import { type PlacedConflict, readConflicts } from './read-conflicts.js';
import { type Lane, laneKey, readLanes, statusOf, type Work } from './read-lanes.js';

export type Stepped<Type extends RunEvent['type']> = RunEventOf<Type> & { step: number };

/** A question, and what became of it. */
export interface Asked extends Question {
  step: number;
  state: 'open' | 'answered' | 'withdrawn';
  answer?: Json;
}

/** All that the page shows of a run. */
export interface Run {
  summary: ShownRun;
  events: RunEvent[];
  started: RunEventOf<'run.started'> | undefined;
  lanes: Lane[];
  works: Work[];
  briefings: Briefing[];
  signals: Stepped<'signal.routed'>[];
  conflicts: PlacedConflict[];
  questions: Asked[];
  outcome: Outcome | undefined;
  /** The outcome's output, or as much of it as has been written. */
  output: unknown;
  /** Until the run ends or waits, this is only the usage of its finished delegations. */
  usage: Usage;
}

export function eventsOf<Type extends RunEvent['type']>(
  events: RunEvent[],
  ...types: Type[]
): Stepped<Type>[] {
  return events.flatMap((event, step) =>
    types.includes(event.type as Type) ? [{ ...event, step } as Stepped<Type>] : [],
  );
}

export function readRun(summary: ShownRun, events: RunEvent[]): Run {
  const lanes = readLanes(events);
  const outcome =
    summary.status === 'running'
      ? undefined
      : eventsOf(events, 'run.waiting', 'run.finished').at(-1)?.outcome;
  return {
    summary,
    events,
    started: eventsOf(events, 'run.started')[0],
    lanes,
    works: lanes.flatMap(({ works }) => works),
    briefings: readBriefings(events),
    signals: eventsOf(events, 'signal.routed'),
    conflicts: readConflicts(events, lanes),
    questions: readQuestions(events),
    outcome,
    output: outcome ? outcome.output : readWritten(events),
    usage: outcome?.usage ?? delegatedUsage(lanes),
  };
}

export const isOpen = ({ status }: ShownRun): boolean => status === 'running' || status === 'waiting';

export const isLive = ({ status, stalled }: ShownRun): boolean => status === 'running' && !stalled;

/** A delegation that has started does not run while it waits for a person, or while its run has stalled. */
export function statusWithin(
  { summary, questions }: Run,
  work: Work,
): ReturnType<typeof statusOf> | 'waiting' | 'stalled' {
  const status = statusOf(work);
  if (status !== 'running') return status;
  if (summary.stalled) return 'stalled';
  const isAsking = questions.some(
    ({ state, path }) => state === 'open' && laneKey(path) === laneKey(work.path),
  );
  return isAsking || summary.status === 'waiting' ? 'waiting' : status;
}

/** A nested team's usage is part of its delegation's, so only the root's own delegations are added up. */
export function delegatedUsage([root]: Lane[]): Usage {
  const works = root?.children.flatMap((lane) => lane.works) ?? [];
  return works.reduce((sum, { result }) => addUsage(sum, result?.usage ?? NO_USAGE), NO_USAGE);
}

function readQuestions(events: RunEvent[]): Asked[] {
  const asked = new Map<string, Asked>();
  const close = (id: string, change: Partial<Asked>) => Object.assign(asked.get(id) ?? {}, change);
  for (const [step, event] of events.entries()) {
    if (event.type === 'question.asked')
      asked.set(event.question.id, { ...event.question, step, state: 'open' });
    if (event.type === 'question.answered') close(event.id, { state: 'answered', answer: event.answer });
    if (event.type === 'question.withdrawn') close(event.id, { state: 'withdrawn' });
    if (event.type !== 'run.waiting' && event.type !== 'run.finished') continue;
    const awaited = event.type === 'run.waiting' ? event.outcome.questions.map(({ id }) => id) : [];
    for (const { id, state } of asked.values())
      if (state === 'open' && !awaited.includes(id)) close(id, { state: 'withdrawn' });
  }
  return [...asked.values()];
}

function readWritten(events: RunEvent[]): string | undefined {
  const kept = events.slice(events.findLastIndex(({ type }) => type === 'output.reset') + 1);
  return kept.map((event) => (event.type === 'output.delta' ? event.text : '')).join('') || undefined;
}
