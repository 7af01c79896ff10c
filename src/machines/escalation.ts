import type { RoutedOf } from '../signals/signal.js';

/** An escalation, and the specialists' names down to the team in which it was raised. */
export interface Escalation {
  signal: RoutedOf<'signal.escalation'>;
  lineage: string[];
}

/** A critical escalation acts on the whole tree, and blocks the run unless a policy overrides it. */
export const isCritical = ({ signal }: Escalation): boolean =>
  signal.reason === 'policy' || signal.reason === 'unsafe';

export const describeEscalation = ({ signal }: Escalation): string =>
  `"${signal.from}" escalated (${signal.reason}): ${signal.summary}`;
