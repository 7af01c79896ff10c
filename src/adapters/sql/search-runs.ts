import type { ListedRun, RunFilter } from '../../runtime/store/store.js';
import { type RunRow, toLimit, toSummary } from './journal-rows.js';
import { isHeld, type LeaseRow } from './lease-holder.js';
import { wordTokens } from './recall-index.js';
import { keysOf, toKey } from './to-key.js';

/** The condition of the partial indexes of open runs. A query must repeat it to use them. */
const IS_OPEN = "status IN ('running', 'waiting')";
const MAX_ROWS = 2 ** 31 - 1;
const MIN_ROWS_FOR_LEASES = 100;

export type SearchRow = RunRow & LeaseRow;

/** What differs between the databases. */
export interface SearchDialect {
  table: string;
  /** `scope` and `run_id`, as they are compared byte by byte. */
  keys: [string, string];
  /** Adds a value to the query, and returns its placeholder. */
  bind(value: string | number): string;
  /** The condition that a run's ticket has all these tokens. */
  hasTokens(tokens: number[]): string;
}

export function isOpen({ status }: RunFilter): boolean {
  return status === 'running' || status === 'waiting';
}

/** The end of a query, from WHERE to LIMIT, for all of a filter but `stalled`. */
export function searchClauses(filter: RunFilter, { table, keys, bind, hasTokens }: SearchDialect): string {
  const { scope, runId, team, thread, status, text, endedBefore, after } = filter;
  const conditions = Object.entries({ scope, run_id: runId, team, thread, status }).flatMap(
    ([column, value]) => (value === undefined ? [] : `${column} = ${bind(toKey(value))}`),
  );
  if (isOpen(filter)) conditions.push(IS_OPEN);
  const tokens = wordTokens(text ?? '');
  if (tokens.length > 0) conditions.push(hasTokens(tokens));

  const newest = after ? [`SELECT ${bind(after.createdAt)} AS at`] : [];
  if (after) {
    const rest = keysOf(after).map(bind);
    conditions.push(`(created_at < ${bind(after.createdAt)} OR (${keys}) > (${rest}))`);
  }
  if (endedBefore !== undefined) {
    const time = bind(endedBefore);
    conditions.push(`ended_at < ${time}`);
    // A run starts before it ends, so newer runs need not be read. The exceptions, where a clock was set back,
    // have an index of their own.
    newest.push(`SELECT coalesce(max(created_at), ${time}) AS at FROM ${table}
      WHERE ended_at < created_at AND ended_at < ${time} AND created_at > ${time}`);
  }
  if (newest.length > 0)
    conditions.push(`created_at <= (SELECT min(at) FROM (${newest.join(' UNION ALL ')}) AS bounds)`);

  const limit = toLimit(filter.limit) ?? MAX_ROWS;
  return `WHERE ${conditions.join(' AND ') || 'true'} ORDER BY created_at DESC, ${keys} LIMIT ${bind(limit)}`;
}

/** A database cannot tell whether a holder has died, so `stalled` is checked here, page by page. */
export async function searchRuns(
  filter: RunFilter,
  select: (page: RunFilter) => Promise<SearchRow[]>,
): Promise<ListedRun[]> {
  const { stalled, limit } = filter;
  if (stalled === undefined) return (await select(filter)).map(toListed);
  const status = filter.status ?? (stalled ? 'running' : undefined);
  if (stalled && status !== 'running') return [];

  const found: ListedRun[] = [];
  const page = { ...filter, status, limit: Math.max(Math.ceil(limit), MIN_ROWS_FOR_LEASES) };
  while (found.length < limit) {
    const runs = (await select(page)).map(toListed);
    for (const run of runs) if (run.stalled === stalled) found.push(run);
    if (runs.length < page.limit) break;
    page.after = runs.at(-1);
  }
  return found.slice(0, limit);
}

function toListed(row: SearchRow): ListedRun {
  return { ...toSummary(row), stalled: row.status === 'running' && !isHeld(row) };
}
