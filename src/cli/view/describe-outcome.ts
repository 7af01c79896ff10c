import type { Outcome, Question } from '../../machines/outcome.js';
import { printable } from '../printable.js';
import { nameOf } from './describe-event.js';
import { describeValue } from './describe-value.js';
import { count, dotted, formatUsage, indent, line, paint, paintStatus } from './style.js';

/** How a run ended and why, then its output or its open questions. */
export function describeOutcome(outcome: Outcome): string[] {
  const { runId, status, reason, route, results, usage, output, questions } = outcome;
  const facts = dotted(
    `run ${line(runId)}`,
    `${route} route`,
    count(results.length, 'result'),
    formatUsage(usage),
  );
  return [
    `${paint.bold(paintStatus[status](status))}  ${paint.dim(facts)}`,
    ...(reason ? [`${line(reason.message)} ${paint.dim(`(${line(reason.code)})`)}`] : []),
    ...(output === undefined ? [] : ['', ...describeValue(output)]),
    ...questions.flatMap((question) => ['', ...describeQuestion(question)]),
  ];
}

/** A question's data is shown in full, because the person approves that data. A file is shown by its name. */
export function describeQuestion({ id, text, data, path }: Question): string[] {
  const [first, ...rest] = printable(text).split('\n');
  const from = path.length > 0 ? paint.dim(` from ${nameOf(path)}`) : '';
  return [
    `${paint.magenta(`? ${line(id)}`)}${from}: ${paint.bold(first)}`,
    ...indent([...rest, ...(data === undefined ? [] : describeValue(data))]),
  ];
}
