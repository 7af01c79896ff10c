import picocolors from 'picocolors';
import type { ShownStatus } from '../../../inspector/status-of-run.js';
import { clip } from '../../values/clip.js';
import type { Usage } from '../../values/usage.js';
import { printableLine } from '../printable.js';

/** Whether standard output is a screen that can be redrawn. */
export const atTerminal = process.stdout.isTTY === true && process.env.TERM !== 'dumb';

export const paint = picocolors.createColors(atTerminal && !process.env.NO_COLOR);

export const paintStatus: Record<ShownStatus, (text: string) => string> = {
  running: paint.cyan,
  stalled: paint.yellow,
  waiting: paint.magenta,
  completed: paint.green,
  partial: paint.yellow,
  cancelled: paint.yellow,
  blocked: paint.red,
  failed: paint.red,
};

/** Turns untrusted text into one safe line of at most `length` characters. */
export function line(text: string, length = Number.POSITIVE_INFINITY): string {
  return clip(printableLine(text), length);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function formatTime(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes}m${Math.floor(ms / 1000) % 60}s`;
  return `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

/** Local time, to the minute. */
export function formatDate(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}

/** Empty when nothing was spent. */
export function formatUsage({ totalTokens, cost }: Usage): string {
  const spent = [totalTokens > 0 && count(totalTokens, 'token'), cost > 0 && `cost ${+cost.toPrecision(6)}`];
  return spent.filter(Boolean).join(', ');
}

/** Joins the parts that are not empty with dots. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function indent(lines: string[], by = 2): string[] {
  return lines.map((text) => text && ' '.repeat(by) + text);
}

/** Pads each cell to its column's width. `style` colours a cell once it is padded. */
export function toColumns(rows: string[][], style = (cell: string, _column: number) => cell): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number) =>
    column === widths.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) =>
    row
      .map((cell, column) => style(pad(cell, column), column))
      .join('  ')
      .trimEnd(),
  );
}

export { shellWord } from '../../../inspector/shell-word.js';
