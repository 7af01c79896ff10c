import type { Outcome, Status } from '../../machines/outcome.js';
import type { Recording } from '../../runtime/export-run.js';
import type { Change } from '../../testing/replay/compare-runs.js';
import type { Replay } from '../../testing/replay/replay-run.js';
import { fingerprint } from '../../values/json.js';

type Ending = Pick<Outcome, 'status' | 'output' | 'reason' | 'usage'>;

/** What came of replaying one file. `after` is absent if the replay was stopped. */
export interface Verdict {
  file: string;
  /** Each way in which the run got worse. */
  worse: string[];
  before?: Ending;
  after?: Ending;
  changes: Change[];
}

const RANK: Record<Status, number> = {
  completed: 3,
  partial: 2,
  waiting: 1,
  cancelled: 1,
  blocked: 1,
  failed: 0,
};

/** Other words alone are not worse, because a model seldom gives the same ones twice. */
export function judgeReplay(
  file: string,
  { events }: Recording,
  { outcome, changes }: Replay,
  strict: boolean,
): Verdict {
  const last = events.at(-1);
  const before = last && 'outcome' in last ? toEnding(last.outcome) : undefined;
  const after = toEnding(outcome);
  const worse = changes.flatMap((change) =>
    findLosses(change, strict).map((loss) => `"${change.path.join(' > ')}" ${loss}`),
  );
  if (before && RANK[after.status] < RANK[before.status])
    worse.unshift(`The run was ${before.status}, and is now ${after.status}.`);
  if (strict && before && hasNewOutput(before, after)) worse.push("The run's output differs.");
  return { file, worse, before, after, changes };
}

export const hasNewOutput = (before: Ending, after: Ending): boolean =>
  fingerprint([before.output]) !== fingerprint([after.output]);

const toEnding = ({ status, output, reason, usage }: Outcome): Ending => ({ status, output, reason, usage });

function findLosses(
  { status, confidence, unmet, digest, output, actions }: Change,
  strict: boolean,
): string[] {
  const newlyUnmet = unmet?.after?.filter((criterion) => !unmet.before?.includes(criterion)) ?? [];
  const isLow = (level?: string) => level === 'low' || level === 'blocker';
  if (status?.after && status.after !== 'done' && (status.before ?? 'done') === 'done')
    return [status.after === 'failed' ? 'now fails.' : 'is now cancelled.'];
  const timesIn = (list: unknown[] = [], action: unknown) =>
    list.filter((one) => fingerprint(one) === fingerprint(action)).length;
  const repeated = actions?.after?.find(
    (action) => timesIn(actions.after, action) > Math.max(1, timesIn(actions.before, action)),
  );
  if (repeated) return [`now repeats the action ${repeated.name}.`];
  if (newlyUnmet.length > 0) return newlyUnmet.map((criterion) => `no longer meets: ${criterion}`);
  if (confidence && isLow(confidence.after) && !isLow(confidence.before))
    return [`now has ${confidence.after} confidence.`];
  return strict && (digest || output) ? [`has another ${digest ? 'digest' : 'output'}.`] : [];
}
