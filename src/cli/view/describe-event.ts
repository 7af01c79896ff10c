import type { Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunEventOf } from '../../runtime/read-trace.js';
import { abbreviateFile } from '../../values/file.js';
import { groupBy } from '../../values/group-by.js';
import { describeDigest, labelled } from './describe-digest.js';
import { describeSignal, isShownLive } from './describe-signal.js';
import { count, dotted, formatUsage, indent, line, paint } from './style.js';

const RECALLED_LENGTH = 76;

/** Who an event is about: `inner/checker` for a specialist of a nested team. */
export const nameOf = (path: string[]) => line(path.join('/'));

/**
 * The lines for an event, if any. A trace sets `whole` to get every detail. A live run shows only the important
 * parts.
 */
export function describeEvent(event: RunEvent, whole: boolean): string[] {
  const who = paint.bold(nameOf(event.path));
  const team = event.path.length > 0 ? paint.dim(` in ${nameOf(event.path)}`) : '';
  switch (event.type) {
    case 'run.resumed':
      return whole ? [paint.cyan('↻ resumed')] : [];
    case 'run.steered':
      return [`${paint.magenta('↪ steered')}: ${line(event.text)}`];
    case 'phase.changed':
      // Steering may wait some seconds for an action to finish, so a live run shows it too.
      return whole || event.phase === 'steering' ? [paint.dim(`── ${event.phase}`) + team] : [];
    case 'route.changed':
      return [`${paint.blue(`↓ route ${event.from} → ${event.to}`)}${team}: ${line(event.reason)}`];
    case 'knowledge.recalled':
      return describeRecall(event, team, whole);
    case 'digest.rejected':
      return [
        `${paint.red('✗ digest refused')}${team} ${paint.dim(`round ${event.round}`)}`,
        ...indent(
          event.rejections.flatMap(({ code, path, message }) =>
            labelled('because', [`${message} (${dotted(code, path)})`]),
          ),
        ),
        ...indent(whole && event.plan !== undefined ? labelled('draft', [JSON.stringify(event.plan)]) : []),
      ];
    case 'digest.accepted': {
      const { id, digest, substance, thin, round } = event;
      const to = digest.handoff.to !== id && `to ${line(digest.handoff.to)}`;
      const notes = paint.dim(dotted(to, round > 1 && `round ${round}`, `substance ${substance.toFixed(2)}`));
      return [
        `${paint.cyan('◆ digest')} ${paint.bold(nameOf([...event.path, id]))}  ${dotted(notes, thin && paint.yellow('thin'))}`,
        ...indent(describeDigest(digest)),
      ];
    }
    case 'delegation.started':
      return [`${paint.dim('▸')} ${who} started`];
    case 'delegation.retrying':
      return [`${paint.yellow('↻')} ${who} will try again: ${line(event.error.message)}`];
    case 'delegation.finished':
      return [describeResult(who, event.result)];
    case 'delegation.reused':
      return [
        `${paint.blue('↺')} ${who} reused${event.result.status === 'done' ? '' : `, ${event.result.status}`}`,
      ];
    case 'signal.routed':
      return whole || isShownLive(event) ? describeSignal(event, whole) : [];
    case 'conflict.arbitrated': {
      const { summary, decision } = event.conflict;
      return [`${paint.blue(decision ? '= decided' : '= undecided')}${team}: ${line(decision ?? summary)}`];
    }
    case 'question.asked':
      return whole
        ? [`${paint.magenta(`? ${line(event.question.id)}`)}${team}: ${line(event.question.text)}`]
        : [];
    case 'question.answered':
      return [
        `${paint.magenta(`? ${line(event.id)}`)} answered: ${line(JSON.stringify(event.answer, abbreviateFile))}`,
      ];
    case 'question.withdrawn':
      return [`${paint.magenta(`? ${line(event.id)}`)} withdrawn`];
    case 'input.refused':
      return whole || !event.questionId ? [`${paint.red('✗')} ${line(event.error.message)}`] : [];
    default:
      return [];
  }
}

function describeResult(who: string, { status, error, confidence, unmet, usage }: Result): string {
  const mark = { done: paint.green('✓'), failed: paint.red('✗'), cancelled: paint.yellow('–') }[status];
  const notes = dotted(
    confidence && `${confidence} confidence`,
    unmet && `unmet: ${line(unmet.join('; '))}`,
    formatUsage(usage),
  );
  return `${mark} ${who} ${status}${error ? `: ${line(error.message)}` : ''}${notes && `  ${paint.dim(notes)}`}`;
}

function describeRecall(
  { entries }: RunEventOf<'knowledge.recalled'>,
  team: string,
  whole: boolean,
): string[] {
  return groupBy(entries, ({ runId }) => runId).flatMap((ofRun) => [
    `${paint.blue('↺ recalled')} ${count(ofRun.length, 'digest')} from run ${line(ofRun[0].runId)}${team}`,
    ...indent(
      ofRun.map(({ problemStatement }) =>
        paint.dim(line(problemStatement, whole ? undefined : RECALLED_LENGTH)),
      ),
    ),
  ]);
}
