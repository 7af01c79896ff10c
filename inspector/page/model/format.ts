import type { HoldReason, RoutedSignal, Routing } from '../../../src/signals/signal.js';
import { abbreviateFile } from '../../../src/values/file.js';
import type { Usage } from '../../../src/values/usage.js';

export const formatPath = (path: readonly string[]): string => path.join(' › ') || 'coordinator';

export const formatNumber = (amount: number): string => amount.toLocaleString('en');

export const formatCost = (cost: number): string =>
  cost.toLocaleString('en', { maximumFractionDigits: cost < 1 ? 6 : 2 });

export const formatCount = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  if (ms < 7_200_000) return `${(ms / 60_000).toFixed(1)} min`;
  return ms < 172_800_000 ? `${(ms / 3_600_000).toFixed(1)} h` : `${(ms / 86_400_000).toFixed(1)} days`;
}

const isToday = (at: number) => new Date(at).toDateString() === new Date().toDateString();

/** For a narrow list: the time for today, and otherwise the date. */
export const formatShortMoment = (at: number): string =>
  isToday(at) ? formatMoment(at) : new Date(at).toLocaleDateString(undefined, { dateStyle: 'short' });

export function formatMoment(at: number): string {
  return new Date(at).toLocaleString(undefined, {
    timeStyle: 'short',
    dateStyle: isToday(at) ? undefined : 'medium',
  });
}

export function formatValue(value: unknown): string {
  const shown = abbreviateFile('', value);
  if (typeof shown === 'string') return shown;
  return (JSON.stringify(shown, abbreviateFile, 2) ?? '').replace(/^( *).*\\n.*$/gm, breakLines);
}

/** Shows the line breaks within a line of JSON. Quotes stay escaped, so a text cannot pass for another field. */
const breakLines = (line: string, indent: string): string =>
  line.replace(/\\r\\n|\\./g, (escaped) => (escaped.endsWith('n') ? `\n${indent}  ` : escaped));

export const formatUsage = ({ totalTokens, cost }: Usage): string =>
  [formatCount(totalTokens, 'token'), ...(cost > 0 ? [`cost ${formatCost(cost)}`] : [])].join(' · ');

export const kindOf = ({ type }: RoutedSignal): string => type.replace('signal.', '');

/** The one field that says most about a signal of its type. */
export function detailOf(signal: RoutedSignal): string | undefined {
  if (signal.type === 'signal.confidence') return signal.level;
  if (signal.type === 'signal.escalation') return signal.reason;
  return signal.type === 'signal.consensus' ? signal.position : undefined;
}

const HELD: Record<HoldReason, string> = {
  consensus: 'gathered for consensus',
  'past-cap': 'past the route’s cap',
  'audience-too-wide': 'audience too wide',
  'unknown-recipient': 'nobody has that id',
  flood: 'too many urgent signals',
};

export function explainFate({ fate, reason }: Routing): string | undefined {
  if (fate === 'suppressed') return 'same as an earlier one';
  if (fate === 'replaced') return 'took an older one’s place';
  return reason && (HELD[reason] ?? reason);
}
