import { abbreviateFile } from '../../values/file.js';
import { isRecord } from '../../values/json.js';
import { printable } from '../printable.js';
import { indent, line, paint, toColumns } from './style.js';

const MAX_CELL = 60;

/** An output as a person would write it: text as it is, an object as an outline, a list of rows as a table. */
export function describeValue(value: unknown): string[] {
  return outline(JSON.parse(JSON.stringify(value, abbreviateFile)));
}

function outline(value: unknown): string[] {
  if (typeof value === 'string') return printable(value).trimEnd().split('\n');
  if (isScalar(value)) return [JSON.stringify(value)];
  if (Array.isArray(value)) return toTable(value) ?? value.flatMap(describeItem);
  return Object.entries(value as object).flatMap(([key, field]) => {
    const label = paint.dim(`${line(key)}:`);
    const lines = outline(field);
    return isScalar(field) && lines.length === 1 ? [`${label} ${lines[0]}`] : [label, ...indent(lines)];
  });
}

function describeItem(item: unknown): string[] {
  const [first = '', ...rest] = outline(item);
  return [`${paint.dim('-')} ${first}`, ...indent(rest)];
}

/** Returns a table if all rows have the same fields, every cell is one line, and only the last column is long. */
function toTable(items: unknown[]): string[] | undefined {
  const keys = isRecord(items[0]) ? Object.keys(items[0]) : [];
  const fitsCell = (cell: unknown, column: number) =>
    isScalar(cell) &&
    !String(cell).includes('\n') &&
    (column === keys.length - 1 || String(cell).length <= MAX_CELL);
  const fitsRow = (item: unknown): item is Record<string, unknown> =>
    isRecord(item) && Object.keys(item).join() === keys.join() && Object.values(item).every(fitsCell);
  if (keys.length < 2 || !items.every(fitsRow)) return undefined;

  const rows = items.map((item) => Object.values(item).map((cell) => outline(cell).join('')));
  const [head = '', ...body] = toColumns([keys.map((key) => line(key)), ...rows]);
  return [paint.dim(head), ...body];
}

/** An empty list or object counts as a scalar, because it prints as one word. */
function isScalar(value: unknown): boolean {
  return typeof value !== 'object' || value === null || Object.keys(value).length === 0;
}
