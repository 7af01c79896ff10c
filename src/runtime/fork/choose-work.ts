import { digestSchema } from '../../digest/digest.js';
import { type Delegation, isOpen, sourcesOf, toResult } from '../../machines/delegations.js';
import { meetsBar } from '../../machines/outcome.js';
import { clip } from '../../values/clip.js';
import { SignalboxError } from '../../values/error.js';
import type { Origin } from './read-origin.js';

/** What the caller asks a fork to change. */
export interface Changes {
  redo: readonly string[] | 'failed';
  digests: Map<string, unknown>;
}

/** A delegation of the origin, and what its fork does with it. */
export interface ForkedWork {
  work: Delegation;
  round: number;
  isKept: boolean;
  /** The edited digest, which has not faced the gate yet, or else the origin's. */
  digest: unknown;
}

/** The origin's delegations that its fork has too, in order. */
export function chooseWork(origin: Origin, { redo, digests }: Changes): ForkedWork[] {
  const all = origin.delegations;
  const standing = all.filter(({ superseded }) => !superseded);
  requireIds([...(redo === 'failed' ? [] : redo), ...digests.keys()], standing, origin.runId);

  const heard = (work: Delegation) =>
    origin.deliveries
      .filter(({ round, recipients }) => round === work.round && recipients.includes(work.id))
      .flatMap(({ signal }) => all.filter(({ id, round }) => id === signal.from && round === work.round));
  const causes = new Map(all.map((work) => [work, [...sourcesOf(work, all), ...heard(work)]]));
  const affectedBy = (changed: Delegation[]) =>
    reach(changed, (cause) => all.filter((work) => causes.get(work)?.includes(cause)));

  const isAsked = (work: Delegation) =>
    redo === 'failed' ? !meetsBar(toResult(work, all)) : redo.includes(work.id);
  const chosen = standing.filter(
    (work) => isAsked(work) || digests.has(work.id) || isOpen(work) || origin.escalated.includes(work.id),
  );
  const redone = affectedBy(chosen);

  // Stale work, and an edit that names a later result, must wait for that result. They get a last round of their own.
  const needsLaterResult = (work: Delegation) => {
    const before = work.digest.handoff.inputs ?? [];
    const now = digestSchema.safeParse(digests.get(work.id) ?? work.digest).data?.handoff.inputs ?? [];
    const wanted = isAsked(work) ? now : now.filter((name) => !before.includes(name));
    const later = standing.filter(({ id, round }) => round > work.round && wanted.includes(id));
    return later.some((source) => !affectedBy([work]).has(source));
  };
  const moved = affectedBy(chosen.filter(needsLaterResult));
  const inPlace = standing.filter((work) => !moved.has(work));

  // Superseded work comes along only where standing work was built on it, or voted beside it.
  const hasVoted = (work: Delegation) =>
    origin.deliveries.some(
      ({ round, signal }) =>
        round === work.round && signal.from === work.id && signal.type === 'signal.consensus',
    );
  const voters = all.filter(
    (work) =>
      work.superseded &&
      hasVoted(work) &&
      standing.some(({ id }) => id === work.id) &&
      standing.some((other) => other.round === work.round && hasVoted(other)),
  );
  const carried = reach([...inPlace, ...voters], (work) =>
    (redone.has(work) ? (causes.get(work) ?? []) : sourcesOf(work, all)).filter(
      ({ superseded }) => superseded,
    ),
  );
  const describe = (work: Delegation, round: number): ForkedWork => ({
    work,
    round,
    isKept: !redone.has(work),
    digest: !work.superseded && digests.has(work.id) ? digests.get(work.id) : work.digest,
  });
  return [
    ...all.filter((work) => carried.has(work)).map((work) => describe(work, work.round)),
    ...standing.filter((work) => moved.has(work)).map((work) => describe(work, (all.at(-1)?.round ?? 0) + 1)),
  ];
}

/** The items, and all that `next` leads to from them. */
function reach<Item>(items: Item[], next: (item: Item) => Item[]): Set<Item> {
  const reached = new Set(items);
  for (const item of reached) for (const one of next(item)) reached.add(one);
  return reached;
}

function requireIds(ids: string[], standing: Delegation[], runId: string): void {
  const unknown = ids.find((id) => !standing.some((work) => work.id === id));
  if (unknown === undefined) return;
  const choices = standing.map(({ id }) => id).join(', ') || 'none';
  throw new SignalboxError(
    'invalid-options',
    `The run "${runId}" has no delegation "${clip(unknown, 80)}" in its root team. It has: ${choices}.`,
  );
}
