import type { RunEvent } from '../../machines/run-event.js';
import type { Trace } from '../../runtime/read-trace.js';
import { printable } from '../printable.js';
import { labelled } from './describe-digest.js';
import { describeEvent } from './describe-event.js';
import { describeOutcome } from './describe-outcome.js';
import { count, dotted, formatDate, formatTime, indent, line, paint, paintStatus } from './style.js';

const TICKET_LENGTH = 500;
const GUTTER = 6;

/** The start of a trace: the run and its task. */
export function describeHeading({ runId, team, scope, createdAt, ticket, events }: Trace): string[] {
  const started = events.find((event) => event.type === 'run.started');
  const facts = dotted(line(team), scope && `scope ${line(scope)}`, formatDate(createdAt));
  return [
    `${paint.bold(`run ${line(runId)}`)}  ${paint.dim(facts)}`,
    ...labelled('ticket', [line(ticket, TICKET_LENGTH)]),
    ...labelled('fork of', [started?.forkOf ?? '']),
    ...labelled('attached', [started?.attachments.join(', ') ?? '']),
    ...labelled('must', started?.constraints ?? []),
    ...labelled('route', [started?.route ?? '']),
    '',
  ];
}

/** An event at its time since the run's start. */
export function describeMoment(event: RunEvent, createdAt: number): string[] {
  const [first, ...rest] = describeEvent(event, true);
  const time = paint.dim(formatTime(event.at - createdAt).padStart(GUTTER));
  return first === undefined ? [] : [`${time} ${first}`, ...indent(rest, GUTTER + 1)];
}

/** The end of a trace: its totals, and then its outcome. `stall` is the line for a run that is stalled. */
export function describeEnding(trace: Trace, stall?: string): string[] {
  const last = trace.outcome ? describeOutcome(trace.outcome) : [stall ?? paintStatus.running('running')];
  return ['', ...describeTotals(trace), '', ...last];
}

export function describeStall(resumeCommand: string): string {
  return `${paintStatus.stalled('stalled')}  No process holds the run. To go on: ${printable(resumeCommand)}`;
}

function describeTotals({ digests, rejected, signals, usage }: Trace): string[] {
  const thin = digests.filter((digest) => digest.thin).length;
  const fates = [...new Set(signals.map(({ fate }) => fate))].map(
    (fate) => `${signals.filter((signal) => signal.fate === fate).length} ${fate}`,
  );
  const { totalTokens, inputTokens, outputTokens, cost } = usage;
  return [
    ...labelled('digests', [
      dotted(
        `${digests.length} accepted`,
        thin > 0 && `${thin} thin`,
        rejected.length > 0 && `${rejected.length} refused`,
      ),
    ]),
    ...labelled('signals', [dotted(...fates) || 'none']),
    ...labelled('usage', [
      `${count(totalTokens, 'token')} (${inputTokens} in, ${outputTokens} out), cost ${+cost.toPrecision(6)}`,
    ]),
  ];
}
