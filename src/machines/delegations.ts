import { type Digest, delegationId } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { Confidence } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import type { Usage } from '../values/usage.js';
import type { Result } from './outcome.js';

/** A coordinator's record of one piece of delegated work. */
export interface Delegation {
  key: string;
  id: string;
  digest: Digest;
  round: number;
  route: Route;
  status: 'waiting' | 'working' | Result['status'];
  superseded: boolean;
  /** The keys of the delegations whose output it needs. */
  needs: string[];
  /** What those who wait on it get: its first handoff's output, or else its own. */
  handoff: Json | undefined;
  output: Json | undefined;
  error: Reason | undefined;
  confidence: Confidence | undefined;
  unmet: string[];
}

export const isOpen = ({ status }: Delegation): boolean => status === 'waiting' || status === 'working';

export const delegationKey = (coordinatorKey: string, index: number): string => `${coordinatorKey}/${index}`;

/** Appends a plan's delegations, each of which supersedes earlier work of its id. */
export function addDelegations(
  earlier: Delegation[],
  digests: Digest[],
  { key, round, route }: { key: string; round: number; route: Route },
): Delegation[] {
  const keysById = new Map(
    earlier
      .filter(({ status, superseded }) => status === 'done' && !superseded)
      .map((work) => [work.id, work.key]),
  );
  const ids = digests.map(delegationId);
  for (const [index, id] of ids.entries()) keysById.set(id, delegationKey(key, earlier.length + index));

  const added = digests.map(
    (digest, index): Delegation => ({
      key: delegationKey(key, earlier.length + index),
      id: delegationId(digest),
      digest,
      round,
      route,
      status: 'waiting',
      superseded: false,
      needs: digest.handoff.inputs?.flatMap((name) => keysById.get(name) ?? []) ?? [],
      handoff: undefined,
      output: undefined,
      error: undefined,
      confidence: undefined,
      unmet: [],
    }),
  );
  return [...earlier.map((work) => (ids.includes(work.id) ? { ...work, superseded: true } : work)), ...added];
}

export function amend(delegations: Delegation[], key: string, change: Partial<Delegation>): Delegation[] {
  return delegations.map((work) => (work.key === key ? { ...work, ...change } : work));
}

/** Releases each waiting delegation whose inputs have all come, and cancels each whose input never will. */
export function advance(delegations: Delegation[]): Delegation[] {
  let current = delegations;
  for (let index = 0; index < current.length; index++) {
    const work = current[index] as Delegation;
    if (work.status !== 'waiting') continue;
    const missing = sourcesOf(work, current).filter((source) => source.handoff === undefined);
    const lost = missing.find((source) => !isOpen(source));
    if (lost) {
      const what = lost.status === 'failed' ? 'failed' : 'was cancelled';
      const error = { code: 'input-failed', message: `It needed the output of "${lost.id}", which ${what}.` };
      current = current.with(index, { ...work, status: 'cancelled', error });
      // One that was passed over may wait on this one.
      index = -1;
    } else if (missing.length === 0) {
      current = current.with(index, { ...work, status: 'working' });
    }
  }
  return current;
}

export function inputsOf(
  work: Delegation,
  all: Delegation[],
  attachments: Record<string, Json>,
): Record<string, Json> {
  const sources = sourcesOf(work, all);
  const inputNamed = (name: string) => {
    const source = sources.find(({ id }) => id === name);
    if (!source) return attachments[name];
    return source.round === work.round ? source.handoff : source.output;
  };
  return Object.fromEntries(
    work.digest.handoff.inputs?.map((name) => [name, inputNamed(name) ?? null]) ?? [],
  );
}

export function toResult(work: Delegation, all: Delegation[], usage: Usage): Result {
  const { id, digest, status, superseded, output, error, confidence, unmet } = work;
  const result: Record<string, unknown> = {
    id,
    specialist: digest.handoff.to,
    digest,
    status,
    superseded,
    usage,
    actions: [],
  };
  if (output !== undefined) result.output = output;
  if (error) result.error = error;
  if (confidence) result.confidence = confidence;
  if (unmet.length > 0) result.unmet = unmet;
  if (sourcesOf(work, all).some((source) => source.superseded)) result.stale = true;
  return result as unknown as Result;
}

function sourcesOf({ needs }: Delegation, all: Delegation[]): Delegation[] {
  return needs.length === 0 ? [] : all.filter(({ key }) => needs.includes(key));
}
