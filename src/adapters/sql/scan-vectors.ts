import type { KnowledgeEntry, KnowledgeRepository, VectorFilter } from '../../recall/knowledge.js';
import { nearestTickets, packVector } from '../../recall/nearest-tickets.js';
import { toKey } from './to-key.js';

export type VectorMembers = Required<
  Pick<KnowledgeRepository, 'saveVectors' | 'listUnembedded' | 'recallNearest'>
>;

/** Vectors are read in pages, so a scan needs little memory and lets other work run. */
export const VECTORS_PER_PAGE = 1000;

/** A row of the vectors table. `team` is the value of its column. */
export interface VectorKey {
  ticket: number;
  team: string;
}

export interface VectorTable {
  /** The rows before `last`, in descending order of ticket and team. */
  readPage(last: VectorKey): Promise<(VectorKey & { vector: Int8Array })[]>;
  readEntries(key: VectorKey): Promise<KnowledgeEntry[]>;
}

/** Compares a vector with every one in the table, and returns the entries of the nearest. */
export async function scanVectors(table: VectorTable, vector: number[], limit: number) {
  const nearest = nearestTickets<VectorKey>(vector, limit);
  let last: VectorKey | undefined = { ticket: Number.MAX_SAFE_INTEGER, team: '' };
  while (last) {
    const rows = await table.readPage(last);
    for (const row of rows) nearest.add(row, row.vector);
    last = rows[VECTORS_PER_PAGE - 1];
  }
  const found: { entry: KnowledgeEntry; similarity: number }[] = [];
  for (const { ticket, similarity } of nearest.best) {
    if (found.length >= limit) break;
    for (const entry of await table.readEntries(ticket)) found.push({ entry, similarity });
  }
  return found.slice(0, limit);
}

export const toBlob = (vector: number[]): Buffer => Buffer.from(packVector(vector).buffer);

/** A filter as the values of the columns that it compares. */
export function filterKeys({ scope, model, team, runIds }: VectorFilter) {
  return {
    scope: toKey(scope),
    model: toKey(model),
    team: team === undefined ? null : toKey(team),
    runIds: runIds?.map(toKey) ?? null,
  };
}
