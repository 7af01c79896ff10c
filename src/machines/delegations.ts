import { type Digest, delegationId } from '../digest/digest.js';
import type { Route } from '../routes/route.js';
import type { Confidence } from '../signals/signal.js';
import type { Reason } from '../values/error.js';
import type { Json } from '../values/json.js';
import { childKey } from './node.js';
import type { Result } from './outcome.js';

/** A coordinator's record of one piece of delegated work. */
export interface Delegation {
  key: string;
  id: string;
  digest: Digest;
  round: number;
  route: Route;
  /** Whether its specialist is a nested team. */
  isTeam: boolean;
  status: 'waiting' | 'working' | Result['status'];
  superseded: boolean;
  /** The keys of the delegations whose output it needs. */
  needs: string[];
  /** What the delegations that wait for it get: its first handoff's output, or else its own. */
  handoff: Json | undefined;
  output: Json | undefined;
  error: Reason | undefined;
  confidence: Confidence | undefined;
  unmet: string[];
  /** A fork took its result from the origin. */
  reused?: true;
}

/** A result as the charts know it. The core looks up its `usage` and `actions` by `key`. */
export interface ResultRecord extends Omit<Result, 'usage' | 'actions'> {
  key: string;
  /** Policy denied the run's output, so nothing that this delegation produced may be shown. */
  withheld?: true;
}

export const isOpen = ({ status }: Delegation): boolean => status === 'waiting' || status === 'working';

/** A delegation that has done nothing yet. */
export function toWaiting({
  key,
  id,
  digest,
  round,
  route,
  isTeam,
  needs,
}: Pick<Delegation, 'key' | 'id' | 'digest' | 'round' | 'route' | 'isTeam' | 'needs'>): Delegation {
  const nothing = {
    handoff: undefined,
    output: undefined,
    error: undefined,
    confidence: undefined,
    unmet: [],
  };
  return { key, id, digest, round, route, isTeam, needs, status: 'waiting', superseded: false, ...nothing };
}

/** Appends a plan's delegations, each of which supersedes earlier work of its id. */
export function addDelegations(
  earlier: Delegation[],
  planned: { digest: Digest; config: { team?: unknown } }[],
  { key, round, route, attachments }: { key: string; round: number; route: Route; attachments: object },
): Delegation[] {
  // In a fork, an input may have failed since the gate passed the plan. Its reader is then cancelled.
  const sources = earlier.filter(
    ({ id, status, superseded }) => !superseded && (status === 'done' || !Object.hasOwn(attachments, id)),
  );
  const keysById = new Map(sources.map((work) => [work.id, work.key]));
  const ids = planned.map(({ digest }) => delegationId(digest));
  for (const [index, id] of ids.entries()) keysById.set(id, childKey(key, earlier.length + index));

  const added = planned.map(({ digest, config }, index) =>
    toWaiting({
      key: childKey(key, earlier.length + index),
      id: delegationId(digest),
      digest,
      round,
      route,
      isTeam: config.team !== undefined,
      needs: digest.handoff.inputs?.flatMap((name) => keysById.get(name) ?? []) ?? [],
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
      // A delegation earlier in the list may be waiting for this one.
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

/** The keys of the delegations to a specialist whose work no longer stands, or never finished. */
export function discardedKeys(all: Delegation[], specialist: string): string[] {
  const isDiscarded = ({ superseded, status }: Delegation) =>
    superseded || status === 'failed' || status === 'cancelled';
  return all
    .filter((work) => work.digest.handoff.to === specialist && isDiscarded(work))
    .map(({ key }) => key);
}

export function toResult(work: Delegation, all: Delegation[]): ResultRecord {
  const { key, id, digest, superseded, output, error, confidence, unmet } = work;
  const status = work.status as Result['status'];
  const result: ResultRecord = { key, id, specialist: digest.handoff.to, digest, status, superseded };
  if (output !== undefined) result.output = output;
  if (error) result.error = error;
  if (confidence) result.confidence = confidence;
  if (unmet.length > 0) result.unmet = unmet;
  const standing = sourcesOf(work, all).filter((source) => !source.superseded);
  if (standing.length < new Set(work.needs).size) result.stale = true;
  if (work.reused) result.reused = true;
  return result;
}

export function sourcesOf({ needs }: Delegation, all: Delegation[]): Delegation[] {
  return needs.length === 0 ? [] : all.filter(({ key }) => needs.includes(key));
}
