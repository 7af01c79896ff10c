import { readSignals } from '../signals/read-signals.js';
import type { RoutedSignal } from '../signals/signal.js';
import { clip } from '../values/clip.js';
import type { Reason } from '../values/error.js';
import { type CoordinatorContext, type Stop, stop } from './coordinator-context.js';
import { isOpen, type ResultRecord, toResult } from './delegations.js';
import { blocks, toDispute } from './disputes.js';
import { describeEscalation, isCritical } from './escalation.js';
import type { Conclusion } from './notices.js';
import { type Conflict, meetsBar } from './outcome.js';

export function resultsOf({ delegations }: CoordinatorContext): ResultRecord[] {
  return delegations.filter((work) => !isOpen(work)).map((work) => toResult(work, delegations));
}

export function conflictsOf({ notes, board }: CoordinatorContext): Conflict[] {
  const current = board ? readSignals(board).conflicts.map((signal) => toDispute(signal)) : [];
  return [...notes.disputes, ...current].map(({ conflict }) => conflict);
}

export function signalsOf({ notes, board }: CoordinatorContext): RoutedSignal[] {
  return [...notes.signals, ...(board ? readSignals(board).heard : []), ...notes.early];
}

/** Work that was cancelled because its input failed counts as failed here. */
export function allFailed(standing: { status: string; error?: { code: string } | undefined }[]): boolean {
  return (
    standing.some(({ status }) => status === 'failed') &&
    standing.every(({ status, error }) => status === 'failed' || error?.code === 'input-failed')
  );
}

/** How the run ends if it ends now. */
export function conclude(context: CoordinatorContext): Conclusion {
  const { output } = context.ending;
  const findings = gatherFindings(context);
  return {
    status: 'completed',
    ...findings,
    ...(output?.state === 'allowed' && { output: output.value }),
    ...findShortcoming(context, findings),
  };
}

export function gatherFindings(context: CoordinatorContext): Omit<Conclusion, 'status'> {
  const results = resultsOf(context);
  const withhold = ({ output: _output, ...rest }: ResultRecord): ResultRecord => ({
    ...rest,
    withheld: true,
  });
  return {
    route: context.envelope.route,
    results: context.ending.output?.state === 'denied' ? results.map(withhold) : results,
    conflicts: conflictsOf(context),
    questions: [],
  };
}

/** The status rule: the first case that fits decides, and `undefined` is `completed`. */
function findShortcoming(
  { ending, notes, envelope, assignment }: CoordinatorContext,
  { results, conflicts }: Pick<Conclusion, 'results' | 'conflicts'>,
): Stop | undefined {
  if (ending.stop && ending.stop.status !== 'partial') return ending.stop;

  const standing = results.filter((result) => !result.superseded);
  const obstacle = findObstacle(standing, conflicts);
  const unjudged = notes.escalations.find(isCritical);
  if (unjudged) return stop('blocked', 'escalation', describeEscalation(unjudged));
  if (obstacle && envelope.route === assignment.maxRoute) return { status: 'blocked', reason: obstacle };
  if (allFailed(standing))
    return stop('failed', 'all-failed', `Every specialist failed. ${describe(standing)}`);

  const shortfall = ending.stop?.reason ?? ending.overBudget ?? ending.shortfall ?? obstacle;
  if (shortfall) return { status: 'partial', reason: shortfall };
  const below = standing.filter((result) => !meetsBar(result));
  return below.length > 0 ? stop('partial', 'below-bar', describe(below)) : undefined;
}

function findObstacle(standing: ResultRecord[], conflicts: Conflict[]): Reason | undefined {
  const blocker = standing.find((result) => result.confidence === 'blocker');
  if (blocker) return { code: 'blocker', message: `"${blocker.id}" is blocked: ${blocker.error?.message}` };
  const conflict = conflicts.find(blocks);
  return (
    conflict && {
      code: 'conflict',
      message: `A blocking conflict from "${conflict.from}" is undecided: ${conflict.summary}`,
    }
  );
}

function describe(results: ResultRecord[]): string {
  const why = ({ status, error, unmet, confidence }: ResultRecord) => {
    if (error) return `${status === 'failed' ? 'failed' : 'was cancelled'}: ${clip(error.message, 300)}`;
    if (unmet) return `left criteria unmet: ${clip(unmet.join('; '), 300)}`;
    return confidence === 'low' ? 'has low confidence' : 'was built on an input that has been redone';
  };
  return `${results.map((result) => `"${result.id}" ${why(result).replace(/\.$/, '')}`).join('; ')}.`;
}
