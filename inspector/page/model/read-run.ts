import type { Conflict, Outcome, Question } from '../../../src/machines/outcome.js';
import type { RunEvent } from '../../../src/machines/run-event.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import { addUsage, NO_USAGE, type Usage } from '../../../src/values/usage.js';
import type { ShownRun } from '../../status-of-run.js';
import { type Briefing, readBriefings } from './read-briefings.js';
import { type Lane, readLanes } from './read-lanes.js';

export type Stepped<Type extends RunEvent['type']> = RunEventOf<Type> & { step: number };

/** All that the page shows of a run. */
export interface Run {
  summary: ShownRun;
  events: RunEvent[];
  lanes: Lane[];
  briefings: Briefing[];
  signals: Stepped<'signal.routed'>[];
  conflicts: Conflict[];
  openQuestions: Question[];
  outcome: Outcome | undefined;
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
  const signals = eventsOf(events, 'signal.routed');
  const outcome =
    summary.status === 'running'
      ? undefined
      : eventsOf(events, 'run.waiting', 'run.finished').at(-1)?.outcome;
  const open = new Set(
    lanes.flatMap(({ questions }) => questions.map(({ id, to }) => to === undefined && id)),
  );
  return {
    summary,
    events,
    lanes,
    briefings: readBriefings(events),
    signals,
    conflicts: readConflicts(events, signals, outcome),
    openQuestions: eventsOf(events, 'question.asked')
      .map(({ question }) => question)
      .filter(({ id }) => open.has(id)),
    outcome,
    usage: outcome?.usage ?? delegatedUsage(lanes),
  };
}

/** A nested team's usage is part of its delegation's, so only the root's own delegations are added up. */
export function delegatedUsage([root]: Lane[]): Usage {
  const works = root?.children.flatMap((lane) => lane.works) ?? [];
  return works.reduce((sum, { result }) => addUsage(sum, result?.usage ?? NO_USAGE), NO_USAGE);
}

/**
 * Conflicts are also read from events, because the outcome has only the root team's, and only at the end. The
 * latest record of each conflict is used.
 */
function readConflicts(
  events: RunEvent[],
  signals: Run['signals'],
  outcome: Outcome | undefined,
): Conflict[] {
  const raised = signals.flatMap(({ signal, fate }) =>
    signal.type === 'signal.conflict' && fate !== 'suppressed'
      ? [{ ...signal, blocking: signal.blocking !== false }]
      : [],
  );
  const arbitrated = eventsOf(events, 'conflict.arbitrated').map(({ conflict }) => conflict);
  const all = [...raised, ...arbitrated, ...(outcome?.conflicts ?? [])];
  return [...new Map(all.map((conflict) => [conflict.id, conflict])).values()];
}
