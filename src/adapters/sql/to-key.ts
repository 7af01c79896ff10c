import { createHash } from 'node:crypto';
import type { RunKey } from '../../recall/knowledge.js';

const MAX_KEY_LENGTH = 200;

/**
 * Any string as one that a database can index: NUL and lone surrogates are escaped, and a long one is
 * hashed. Keys are only compared. What is read back comes from a JSON column.
 */
export function toKey(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  // No JSON escape starts with `\#`, so a hash never equals a short key.
  if (escaped.length <= MAX_KEY_LENGTH) return escaped;
  return `\\#${createHash('sha256').update(escaped).digest('base64url')}`;
}

/** The values of a run's `scope` and `run_id` columns. */
export function keysOf(run: RunKey): [string, string] {
  return [toKey(run.scope), toKey(run.runId)];
}

/** The keys of many runs, as a list of scopes and a list of ids. */
export function keyColumns(runs: RunKey[]): [string[], string[]] {
  return [runs.map(({ scope }) => toKey(scope)), runs.map(({ runId }) => toKey(runId))];
}

/** The condition that selects one run or a whole scope. Both databases read `$1` and `$2`. */
export function whereTarget(target: { scope: string; runId?: string }): { where: string; keys: string[] } {
  const { scope, runId } = target;
  return runId === undefined
    ? { where: 'scope = $1', keys: [toKey(scope)] }
    : { where: 'scope = $1 AND run_id = $2', keys: keysOf({ scope, runId }) };
}
