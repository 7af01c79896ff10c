import type { Outcome } from '../../machines/outcome.js';
import { withoutPassword } from '../hide-password.js';
import { print, printJson, printStyled, warn } from '../print.js';
import { describeOutcome } from '../view/describe-outcome.js';
import { line, paint, shellWord } from '../view/style.js';

interface PlaceFlags {
  store?: string;
  scope?: string;
}

/** Prints an outcome. For a run that waits or was suspended, it also prints how to go on. */
export function reportOutcome(outcome: Outcome, flags: PlaceFlags & { json?: boolean }): void {
  const { runId, status, reason, questions } = outcome;
  const isSuspended = status === 'failed' && reason?.code === 'suspended';
  if (flags.json) printJson(outcome);
  else if (isSuspended) printStyled(['', `${paint.yellow('suspended')}  ${paint.dim(`run ${line(runId)}`)}`]);
  else printStyled(['', ...describeOutcome(outcome)]);

  if (isSuspended) {
    const say = flags.json ? warn : print;
    say(`The run is stalled, and its finished work is kept. To go on: ${commandFor('resume', runId, flags)}`);
  } else if (!flags.json && status === 'waiting') {
    const answers = questions.flatMap(({ id }) => ['--answer', `${id}=VALUE`]);
    print(`\nTo go on: ${commandFor('resume', runId, flags, answers)}`);
    print('VALUE is JSON or text. To approve, it must be true.');
  }
}

export const exitCodeOf = (outcome: Outcome | undefined): number => (outcome?.status === 'completed' ? 0 : 1);

/** A command about this run, for a person to paste. */
export function commandFor(name: string, runId: string, flags: PlaceFlags, more: string[] = []): string {
  const words = [
    runId,
    ...(flags.store ? ['--store', withoutPassword(flags.store)] : []),
    ...(flags.scope ? ['--scope', flags.scope] : []),
    ...more,
  ];
  return `signalbox ${name} ${words.map(shellWord).join(' ')}`;
}
