import type { Status } from '../../machines/outcome.js';
import { fingerprint } from '../../values/json.js';
import type { Change } from './compare-runs.js';

const RANK: Record<Status, number> = {
  completed: 3,
  partial: 2,
  waiting: 1,
  cancelled: 1,
  blocked: 1,
  failed: 0,
};

/** Each way in which a replay is worse than its recording. Other words are not, since a model seldom repeats itself. */
export function findRegressions(before: Status | undefined, after: Status, changes: Change[]): string[] {
  const ofRun = before && RANK[after] < RANK[before] ? [`The run was ${before}, and is now ${after}.`] : [];
  const ofWork = changes.flatMap((change) =>
    findLosses(change).map((loss) => `"${change.path.join(' > ')}" ${loss}`),
  );
  return [...ofRun, ...ofWork];
}

function findLosses({ status, confidence, unmet, actions }: Change): string[] {
  if (status?.after && status.after !== 'done' && (status.before ?? 'done') === 'done')
    return [status.after === 'failed' ? 'now fails.' : 'is now cancelled.'];

  const repeated = actions?.after?.find(
    (action) => timesIn(actions.after, action) > Math.max(1, timesIn(actions.before, action)),
  );
  if (repeated) return [`now repeats the action ${repeated.name}.`];

  const newlyUnmet = unmet?.after?.filter((criterion) => !unmet.before?.includes(criterion)) ?? [];
  if (newlyUnmet.length > 0) return newlyUnmet.map((criterion) => `no longer meets: ${criterion}`);
  return isLow(confidence?.after) && !isLow(confidence?.before)
    ? [`now has ${confidence?.after} confidence.`]
    : [];
}

const isLow = (level: string | undefined) => level === 'low' || level === 'blocker';

const timesIn = (list: unknown[] | undefined, action: unknown) =>
  list?.filter((one) => fingerprint(one) === fingerprint(action)).length ?? 0;
