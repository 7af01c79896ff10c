import type { TeamLessons } from '../../recall/extract-entries.js';
import type { Route } from '../../routes/route.js';
import type { RoutedSignal } from '../../signals/signal.js';
import type { CalledEffect } from './commands.js';
import type { Job } from './job.js';
import type { Ledger } from './ledger.js';

/** What the core knows when a call starts, and the machine did not know when it opened the job. */
interface Known {
  ledger: Ledger;
  /** For a nested coordinator, what the outer team has sent to its delegation. */
  inbox: RoutedSignal[];
  /** `resume` may have changed it since the job was opened. */
  maxRoute: Route | undefined;
  lessons: Map<string, TeamLessons>;
}

/** A job's effect, with the arguments that its call gets. */
export function completeEffect(job: Job, { ledger, inbox, maxRoute, lessons }: Known): CalledEffect {
  const { name, args } = job.effect;
  const results =
    args && 'results' in args ? args.results.map((result) => ledger.completeResult(result)) : [];
  switch (name) {
    case 'digest': {
      const signals = [...inbox, ...args.signals];
      return {
        name,
        args: { ...args, results, signals, maxRoute: maxRoute ?? args.maxRoute, usage: ledger.usageOf('') },
      };
    }
    case 'synthesize':
      return { name, args: { ...args, results, signals: [...inbox, ...args.signals] } };
    case 'arbitrate':
      return { name, args: { ...args, results } };
    case 'execute':
      return { name, args: { ...args, earlier: ledger.earlierActions(job, args.earlier) } };
    case 'close':
      return { name, args: [...lessons.values()] };
    default:
      return job.effect as CalledEffect;
  }
}
