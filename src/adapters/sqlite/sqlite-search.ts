import type { RunFilter } from '../../runtime/store/store.js';
import { isOpen, type SearchRow, searchClauses } from '../sql/search-runs.js';
import { asBytes, type Connection } from './connect.js';

/** Most appends leave a run's own row alone, so the time of its last event is read from its batches. */
export const UPDATED_AT = `coalesce(
  (SELECT last_at FROM batches WHERE batches.run = runs.id AND last_at NOTNULL ORDER BY id DESC), created_at
)`;

const COLUMNS = `${asBytes('run', 'status', 'token', 'holder')},
  ${UPDATED_AT} AS updated_at, expires_at > ?1 AS unexpired`;

/** Tokens as the text that a full-text index takes, in a row or in a query. */
export const toWords = (tokens: number[]) => tokens.map((token) => token.toString(36)).join(' ');

/** Makes the run with this row id searchable by the tokens of its ticket. */
export function indexTicket(db: Connection, id: number, tokens: number[]): void {
  const values = [id, toWords(tokens)];
  db.run('INSERT INTO run_words (id, tokens) VALUES (?, ?)', values);
  db.run('INSERT INTO run_search (rowid, tokens) VALUES (?, ?)', values);
}

export function selectRuns(db: Connection, filter: RunFilter): SearchRow[] {
  const values: (string | number)[] = [Date.now()];
  const bind = (value: string | number) => `?${values.push(value)}`;
  const clauses = searchClauses(filter, {
    table: 'runs',
    keys: ['scope', 'run_id'],
    bind,
    hasTokens: (tokens) =>
      `id IN (SELECT rowid FROM run_search WHERE run_search MATCH ${bind(toWords(tokens))})`,
  });
  const index = chooseIndex(filter);
  return db.all(`SELECT ${COLUMNS} FROM runs ${index ? `INDEXED BY ${index}` : ''} ${clauses}`, values);
}

/** SQLite has no statistics here, so it cannot know that a thread has fewer runs than a team. */
function chooseIndex(filter: RunFilter): string | undefined {
  const has = (field: keyof RunFilter) => filter[field] !== undefined;
  if (has('runId')) return undefined;
  if (has('thread')) return 'runs_by_thread';
  if (isOpen(filter)) {
    if (has('scope')) return 'open_runs_by_scope';
    return has('team') ? 'open_runs_by_team' : 'runs_by_status';
  }
  if (filter.text?.trim()) return undefined;
  if (has('scope')) return 'runs_by_scope';
  if (has('status')) return 'runs_by_status';
  if (has('team')) return 'runs_by_team';
  return has('endedBefore') ? 'ended_runs_by_age' : 'runs_by_age';
}
