import { diffLines } from 'diff';
import type { Change, Difference } from '../../testing/replay/compare-runs.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';
import { describeQuestion } from '../view/describe-outcome.js';
import { describeValue } from '../view/describe-value.js';
import { count, dotted, formatUsage, indent, line, paint } from '../view/style.js';
import { hasNewOutput, type Verdict } from './verdict.js';

const MAX_DIFF_LINES = 12;
const MAX_LINE_LENGTH = 300;

export function describeReplay(verdict: Verdict): string[] {
  const { file, worse, before, after, changes } = verdict;
  const mark =
    worse.length > 0
      ? paint.red('worse  ')
      : isChanged(verdict)
        ? paint.yellow('changed')
        : paint.green('same   ');
  const status =
    before && after && (before.status === after.status ? after.status : `${before.status} → ${after.status}`);
  const facts = dotted(
    status,
    after && describeCost({ before: before?.usage, after: after.usage }),
    verdict.reusedWork && 'the recorded fork had reused work at no cost',
  );
  return [
    `${mark}  ${paint.bold(line(file))}  ${paint.dim(facts)}`.trimEnd(),
    ...indent([
      ...worse.map((loss) => `${paint.red('✗')} ${line(loss)}`),
      ...(worse.length > 0 && after?.reason ? [paint.dim(line(after.reason.message, MAX_LINE_LENGTH))] : []),
      ...(after?.questions ?? []).flatMap(describeQuestion),
      ...changes.flatMap(describeChange),
      ...(before && after && hasNewOutput(before, after)
        ? ["the run's output", ...indent(describeDifference({ before: before.output, after: after.output }))]
        : []),
    ]),
  ];
}

export function describeReplays(verdicts: Verdict[]): string[] {
  const worse = verdicts.filter((verdict) => verdict.worse.length > 0);
  const changed = verdicts.filter((verdict) => !worse.includes(verdict) && isChanged(verdict));
  const total = (side: 'before' | 'after') =>
    verdicts.map((verdict) => verdict[side]?.usage ?? NO_USAGE).reduce(addUsage);
  const cost = describeCost({ before: total('before'), after: total('after') });
  return [
    '',
    dotted(count(verdicts.length, 'run'), `${worse.length} worse`, `${changed.length} changed`, cost),
  ];
}

const isChanged = ({ before, after, changes }: Verdict) =>
  changes.length > 0 || (before && after && (before.status !== after.status || hasNewOutput(before, after)));

function describeChange({
  path,
  status,
  confidence,
  unmet,
  cost,
  digest,
  output,
  actions,
}: Change): string[] {
  const arrow = ({ before = 'none', after = 'none' }: Difference<string>) => `${before} → ${after}`;
  const facts = dotted(
    status && arrow(status),
    confidence && `confidence ${arrow(confidence)}`,
    cost && describeCost(cost),
  );
  const parts = Object.entries({ digest, actions, output, unmet }).flatMap(([name, difference]) =>
    difference ? [paint.dim(name), ...indent(describeDifference(difference))] : [],
  );
  return [`${paint.bold(line(path.join(' > ')))}  ${paint.dim(facts)}`.trimEnd(), ...indent(parts)];
}

function describeDifference({ before, after }: Difference<unknown>): string[] {
  const toText = (value: unknown) => (value === undefined ? '' : `${describeValue(value).join('\n')}\n`);
  const lines = diffLines(toText(before), toText(after)).flatMap(({ added, removed, value }) => {
    const sign = added ? paint.green('+') : paint.red('-');
    return added || removed
      ? value
          .trimEnd()
          .split('\n')
          .map((text) => `${sign} ${text}`)
      : [];
  });
  const more = lines.length - MAX_DIFF_LINES;
  return more > 0
    ? [...lines.slice(0, MAX_DIFF_LINES), paint.dim(`${count(more, 'more line')}, which --json shows`)]
    : lines;
}

function describeCost({ before = NO_USAGE, after = NO_USAGE }: Difference<Usage>): string {
  const [was, is] = [formatUsage(before), formatUsage(after)];
  return was === is ? is : `${was || 'nothing'} → ${is || 'nothing'}`;
}
