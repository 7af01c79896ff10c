import { usageError } from '../command.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A flag's value in milliseconds. A bare number is refused, since it could be seconds or milliseconds. */
export function readDuration(flag: string, text: string): number {
  const [, amount, unit = ''] = /^(\d{0,9}\.?\d{1,9}) ?(ms|s|m|h|d)$/.exec(text) ?? [];
  const scale = UNITS[unit];
  if (!scale) throw usageError(`--${flag} needs a unit, as in 500ms, 90s, 5m, 2h or 30d, not "${text}".`);
  return Math.round(Number(amount) * scale);
}
