import type { Outcome } from '../../machines/outcome.js';
import type { Recording } from '../../runtime/export-run.js';
import type { Change } from '../../testing/replay/compare-runs.js';
import type { Replay } from '../../testing/replay/replay-run.js';
import { fingerprint } from '../../values/json.js';

type Ending = Pick<Outcome, 'status' | 'output' | 'reason' | 'usage' | 'questions'>;

/** What came of replaying one file. `after` is absent if the replay was stopped. */
export interface Verdict {
  file: string;
  /** Each way in which the run got worse. */
  worse: string[];
  before?: Ending;
  after?: Ending;
  changes: Change[];
  /** The recorded run was a fork that paid nothing for some of its work. */
  reusedWork?: true;
}

/** With `strict`, any other digest or output is worse too. */
export function judgeReplay(file: string, { events }: Recording, replay: Replay, strict: boolean): Verdict {
  const { outcome, changes } = replay;
  const last = events.at(-1);
  const before = last && 'outcome' in last ? toEnding(last.outcome) : undefined;
  const after = toEnding(outcome);
  const differences = [
    ...changes.flatMap(({ path, digest, output }) =>
      digest || output ? `"${path.join(' > ')}" has another ${digest ? 'digest' : 'output'}.` : [],
    ),
    ...(before && hasNewOutput(before, after) ? ["The run's output differs."] : []),
  ];
  const worse = strict && replay.worse.length === 0 ? differences : replay.worse;
  const isFork = events.some((event) => event.type === 'delegation.reused');
  return { file, worse, before, after, changes, ...(isFork && { reusedWork: true }) };
}

export const hasNewOutput = (before: Ending, after: Ending): boolean =>
  fingerprint([before.output]) !== fingerprint([after.output]);

const toEnding = ({ status, output, reason, usage, questions }: Outcome): Ending => ({
  status,
  output,
  reason,
  usage,
  questions,
});
