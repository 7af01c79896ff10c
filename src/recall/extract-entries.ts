import { type Digest, delegationId } from '../digest/digest.js';
import { clip } from '../values/clip.js';
import type { Learnings, StoredEntry } from './knowledge.js';

/** The ticket is cut, because every entry stores it and so does every later run that recalls the entry. */
const MAX_TICKET = 16_384;

/** One delegation as its run closes. It has no output, so a specialist's words cannot reach a later run. */
export interface Lesson extends Omit<Learnings, 'passes'> {
  key: string;
  digest: Digest;
  route: string;
}

/** What one team of a run tree did. */
export interface TeamLessons {
  team: string;
  ticket: string;
  lessons: Lesson[];
}

export function extractEntries(
  { team, ticket, lessons }: TeamLessons,
  runId: string,
  createdAt: number,
): StoredEntry[] {
  const passes = new Map<string, number>();
  for (const { digest } of lessons)
    passes.set(delegationId(digest), (passes.get(delegationId(digest)) ?? 0) + 1);

  return lessons.map(({ key, digest, route, status, confidence, unmet, superseded }) => ({
    key,
    team,
    entry: {
      kind: 'from-plan',
      runId,
      ticket: clip(ticket, MAX_TICKET),
      digest,
      approach: `Asked ${digest.handoff.to}, on the ${route} route, for: ${clip(digest.handoff.deliverable, 200)}`,
      learnings: {
        status,
        ...(confidence && { confidence }),
        passes: passes.get(delegationId(digest)) ?? 1,
        // Only the digest's own words, since `verify` may have quoted the output.
        unmet: digest.acceptanceCriteria.filter((criterion) =>
          unmet.some((text) => text.includes(criterion)),
        ),
        superseded,
      },
      createdAt,
    },
  }));
}
