import type { AnyEventObject } from 'xstate';
import type { TeamLessons } from '../recall/extract-entries.js';
import type { RoutedSignal } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { ResultRecord } from './delegations.js';
import type { Escalation } from './escalation.js';
import type { Conflict, Outcome, Question } from './outcome.js';
import type { EventBody } from './run-event.js';

/** An outcome as a chart decides it. The core adds the run's id and what was spent and done. */
export interface Conclusion extends Pick<Outcome, 'status' | 'route' | 'output' | 'reason'> {
  results: ResultRecord[];
  conflicts: Conflict[];
  questions: Question[];
}

export type HoldCause = 'budget' | 'correction';

/**
 * What a machine tells the outside without waiting for a reply. It is the `params` of the action `notify`,
 * which the charts name and do not implement. So the charts stay pure, and `transition()` returns notices as data.
 */
export type Notice =
  /** An event for listeners and the trace. `id` names the delegation that it is about. */
  | { type: 'report'; event: EventBody; id?: string }
  | { type: 'result'; result: ResultRecord }
  /** The root has decided that the run ends or waits. */
  | { type: 'conclusion'; conclusion: Conclusion }
  /** A signal for this specialist's inbox. */
  | { type: 'deliver'; signal: RoutedSignal }
  /** An event from the app, which comes back once it is in the journal. */
  | { type: 'submit'; event: AnyEventObject }
  /** A nested team's escalation, for the root. */
  | { type: 'escalate'; escalation: Escalation }
  /** What to store for recall when the root closes. */
  | { type: 'remember'; lessons: TeamLessons }
  /** Start no more calls, and ask those in progress to stop. `run.idle` follows when all have. */
  | { type: 'hold'; cause: HoldCause; reason: Reason }
  | { type: 'release'; cause: HoldCause };

export const notify = (params: Notice) => ({ type: 'notify', params }) as const;

export const report = (event: EventBody, id?: string) => notify({ type: 'report', event, id });

/** What `notify` does until the core provides it. */
export const ignoreNotice = (_args: unknown, _notice: Notice): void => {};
