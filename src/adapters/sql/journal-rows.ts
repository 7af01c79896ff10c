import type { RunEvent } from '../../machines/run-event.js';
import type {
  Batch,
  EventCursor,
  NewRun,
  RunStatus,
  RunSummary,
  RunUpdate,
} from '../../runtime/store/store.js';
import { groupBy } from '../../values/group-by.js';
import { decodeLists, PartWriter, type ReadParts } from './large-values.js';
import { parseStored } from './parse-stored.js';
import { toKey } from './to-key.js';

/** What `find` and `list` select. */
export interface RunRow {
  run: string;
  status: RunStatus;
  updated_at: number;
}

/** The `run`, `team` and `thread` columns. */
export function encodeRun(run: NewRun): [string, string, string | null] {
  const { scope, runId, team, title, createdAt, metadata, thread } = run;
  return [
    JSON.stringify({ scope, runId, team, title, createdAt, metadata, thread }),
    toKey(team),
    thread === undefined ? null : toKey(thread),
  ];
}

export function toSummary(row: RunRow): RunSummary {
  return { ...parseStored<NewRun>(row.run), status: row.status, updatedAt: row.updated_at };
}

export function isEmpty(batch: Batch): boolean {
  return batch.entries.length === 0 && batch.events.length === 0;
}

/** A batch is one row, of `last_seq`, `events` and `entries`, and a part for each large value. */
export function encodeBatch({ entries, events }: Batch) {
  const writer = new PartWriter();
  const row = [events.at(-1)?.seq ?? null, writer.encode(events), writer.encode(entries)];
  return { row, parts: writer.parts };
}

export async function eventsAfter(
  afterSeq: number,
  rows: { events: string | null }[],
  readParts: ReadParts,
): Promise<RunEvent[]> {
  const columns = rows.flatMap(({ events }) => events ?? []);
  return (await decodeLists<RunEvent>(columns, readParts)).filter(({ seq }) => seq > afterSeq);
}

/** A batch past the cursor with this index. A run without such a batch has one row with no events. */
export interface PollRow {
  cursor: number;
  status: RunStatus;
  events: string | null;
}

export async function toUpdates(
  cursors: EventCursor[],
  rows: PollRow[],
  partsOf: (run: EventCursor) => ReadParts,
): Promise<RunUpdate[]> {
  const updates: RunUpdate[] = [];
  for (const group of groupBy(rows, ({ cursor }) => String(cursor))) {
    const cursor = cursors[group[0].cursor] as EventCursor;
    const events = await eventsAfter(cursor.afterSeq, group, partsOf(cursor));
    updates.push({ scope: cursor.scope, runId: cursor.runId, status: group[0].status, events });
  }
  return updates;
}

/** A limit as SQL takes it: a whole number, or none. */
export function toLimit(limit: number | undefined): number | null {
  return limit !== undefined && limit < Number.MAX_SAFE_INTEGER ? Math.max(0, Math.floor(limit)) : null;
}
