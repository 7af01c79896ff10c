import { isUrgent, type RoutedSignal, type Routing } from '../../signals/signal.js';
import { labelled } from './describe-digest.js';
import { dotted, indent, line, paint } from './style.js';

/** Whether a signal is shown during a live run. A trace shows every signal. */
export function isShownLive({ signal, fate, reason }: Routing): boolean {
  if (fate === 'suppressed' || reason === 'consensus' || reason === 'past-cap') return false;
  if (signal.type === 'signal.confidence') return signal.level === 'low' || signal.level === 'blocker';
  return true;
}

export function describeSignal({ signal, fate, reason, recipients }: Routing, whole: boolean): string[] {
  const colour = isUrgent(signal) ? paint.red : paint.yellow;
  const to = recipients.length > 0 ? ` → ${line(recipients.join(', '))}` : '';
  const notes = dotted(
    signal.topic && line(signal.topic),
    (whole || fate !== 'delivered') && (reason ? `${fate} (${reason})` : fate),
  );
  const head = `${colour(`» ${line(kindOf(signal))}`)} ${paint.bold(line(signal.from))}${to}: ${line(signal.summary)}`;
  const evidence = whole || isUrgent(signal) ? labelled('evidence', signal.evidence ?? []) : [];
  return [notes ? `${head}  ${paint.dim(notes)}` : head, ...indent(evidence)];
}

function kindOf(signal: RoutedSignal): string {
  switch (signal.type) {
    case 'signal.confidence':
      return `confidence (${signal.level})`;
    case 'signal.escalation':
      return `escalation (${signal.reason})`;
    case 'signal.consensus':
      return `consensus (${signal.position})`;
    default:
      return signal.type.replace('signal.', '');
  }
}
