import * as z from 'zod/mini';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { aName } from '../run-options.js';
import { throwStoreFailure } from './read-journal.js';
import { requireMember } from './require-member.js';
import type { ListedRun, RunFilter, Store } from './store.js';

/** Which runs `listRuns` finds. A run must match every field that is given. */
export interface ListRunsOptions extends Pick<RunFilter, 'team' | 'thread' | 'status' | 'stalled' | 'text'> {
  /**
   * `''` finds the runs that have no scope.
   * @default every scope
   */
  scope?: string;
  /**
   * At most 1,000.
   * @default 50
   */
  limit?: number;
  /** From the page before. */
  cursor?: string;
}

/** One page of runs, newest first. */
export interface RunPage {
  runs: ListedRun[];
  /** Present if there are more. */
  cursor?: string;
}

const PAGE_SIZE = 100;

const optionsSchema = z.strictObject({
  scope: z.optional(z.string().check(z.maxLength(256))),
  team: z.optional(aName),
  thread: z.optional(aName),
  status: z.optional(
    z.enum(['running', 'waiting', 'completed', 'partial', 'blocked', 'failed', 'cancelled']),
  ),
  stalled: z.optional(z.boolean()),
  text: z.optional(z.string().check(z.maxLength(1000))),
  limit: z.optional(z.int().check(z.gte(1), z.lte(1000))),
  cursor: z.optional(z.string()),
});
const cursorSchema = z.tuple([z.number(), z.string(), z.string()]);

/**
 * Finds stored runs by index, a page at a time.
 *
 * @example
 * const { runs, cursor } = await listRuns(team.store, { scope: 'acme', status: 'waiting' });
 */
export async function listRuns(store: Store, options: ListRunsOptions = {}): Promise<RunPage> {
  const {
    limit = 50,
    cursor,
    ...filter
  } = requireShape(optionsSchema, options, 'listRuns options', 'invalid-options');
  const after = cursor === undefined ? undefined : readCursor(cursor);
  const found = await searchRuns(store, { ...filter, after, limit: limit + 1 }, 'listRuns');
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    runs: found.slice(0, limit),
    ...(last && { cursor: encodeURIComponent(JSON.stringify([last.createdAt, last.scope, last.runId])) }),
  };
}

function readCursor(cursor: string): RunFilter['after'] {
  try {
    const [createdAt, scope, runId] = cursorSchema.parse(JSON.parse(decodeURIComponent(cursor)));
    return { createdAt, scope, runId };
  } catch (cause) {
    throw new SignalboxError(
      'invalid-options',
      'Invalid listRuns options: cursor is not one that listRuns gave.',
      { cause },
    );
  }
}

export async function searchRuns(
  { journal }: Store,
  filter: RunFilter,
  neededBy: string,
): Promise<ListedRun[]> {
  return requireMember(journal.search, 'journal.search', neededBy)
    .call(journal, filter)
    .catch(throwStoreFailure);
}

/** Every run that matches, fetched a page at a time. */
export async function* eachRun(
  store: Store,
  filter: Omit<RunFilter, 'limit' | 'after'>,
  neededBy: string,
): AsyncGenerator<ListedRun> {
  let after: ListedRun | undefined;
  do {
    const page = await searchRuns(store, { ...filter, after, limit: PAGE_SIZE }, neededBy);
    yield* page;
    after = page[PAGE_SIZE - 1];
  } while (after);
}
