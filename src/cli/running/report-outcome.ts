import type { Outcome } from '../../machines/outcome.js';
import { withoutPassword } from '../hide-password.js';
import { print, printJson, printStyled } from '../print.js';
import { describeOutcome } from '../view/describe-outcome.js';
import { shellWord } from '../view/style.js';

/** Prints an outcome and returns the exit code. For a waiting run, it also prints how to resume. */
export function reportOutcome(
  outcome: Outcome,
  flags: { json?: boolean; store?: string; scope?: string },
): number {
  if (flags.json) printJson(outcome);
  else printStyled(['', ...describeOutcome(outcome)]);

  if (!flags.json && outcome.status === 'waiting') {
    const words = [
      outcome.runId,
      ...(flags.store ? ['--store', withoutPassword(flags.store)] : []),
      ...(flags.scope ? ['--scope', flags.scope] : []),
      ...outcome.questions.flatMap(({ id }) => ['--answer', `${id}=VALUE`]),
    ];
    print(`\nTo go on: signalbox resume ${words.map(shellWord).join(' ')}`);
    print('VALUE is JSON or text. To approve, it must be true.');
  }
  return outcome.status === 'completed' ? 0 : 1;
}
