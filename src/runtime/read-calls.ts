import { delegationId } from '../digest/digest.js';
import type { Draft, EffectName, PassedPlan } from '../machines/effects.js';
import { childKey, parentKey } from '../machines/node.js';
import type { Action } from '../machines/outcome.js';
import { isRecord, type Json } from '../values/json.js';
import { NO_USAGE, type Usage } from '../values/usage.js';
import type { Entry, StepDetails } from './core/entry.js';
import type { CallInfo } from './functions.js';

/** A model call, a tool call or a step. Long values are cut. */
export interface TracedCall {
  kind: 'model' | 'tool' | 'step';
  name: string;
  /** Its key within its function. */
  key: string;
  /** Delegation ids from the root team down. A coordinator's calls have their team's path. */
  path: string[];
  /** The function that made the call. */
  caller: CallInfo['name'];
  /** For the calls of `/ai`, `{ model, system?, messages }`, with only what the call adds to its conversation. */
  input?: Json;
  output?: Json;
  error?: string;
  /** It is in progress, or was when its work was aborted. */
  unfinished?: true;
  /** What its function spent while it ran. */
  usage: Usage;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt?: number;
}

const CALLERS = ['digest', 'execute', 'verify', 'arbitrate', 'synthesize'] as const;

const effectOf = (job: string) => job.slice(job.lastIndexOf('/') + 1).split('.')[0] as EffectName;

/** The calls in a journal, in the order in which they started. */
export function readCalls(entries: Entry[]): TracedCall[] {
  const paths = readPaths(entries);
  const calls: TracedCall[] = [];
  const begun = new Map<string, number>();
  const add = (job: string, key: string, at: number, given: StepDetails & Partial<Action>) => {
    const { ms = 0, usage, inputHash: _hash, thrown: _thrown, name = key, ...rest } = given;
    const index = rest.unfinished ? undefined : begun.get(`${job} ${key}`);
    if (rest.unfinished) begun.set(`${job} ${key}`, calls.length);
    else begun.delete(`${job} ${key}`);
    // A model is told of a tool's failure in its result.
    const failure = rest.kind === 'tool' && isRecord(rest.output) && rest.output.error;
    calls[index ?? calls.length] = {
      ...rest,
      ...(typeof failure === 'string' && { error: failure }),
      name,
      key,
      path: paths.get(parentKey(job)) ?? [],
      caller: CALLERS.find((caller) => caller === effectOf(job)) ?? 'policy',
      usage: usage ?? { ...NO_USAGE },
      startedAt: calls[index ?? -1]?.startedAt ?? at - ms,
      ...(!rest.unfinished && { endedAt: at }),
    };
  };

  for (const entry of entries) {
    if (entry.type === 'noReply') add(entry.from, entry.name, entry.at, entry.details);
    // Only a tool that the provider ran has an action without details.
    if ((entry.type === 'step' || entry.type === 'action') && (entry.details || entry.action))
      add(entry.job, entry.name, entry.at, { kind: 'tool', ...entry.details, ...entry.action });
  }
  return calls.sort((a, b) => a.startedAt - b.startedAt);
}

/** The path of each delegation, by its key. A key counts the delegations that its coordinator has dispatched. */
function readPaths(entries: Entry[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  const drafted = new Map<string, PassedPlan>();
  const forked = entries[0]?.type === 'start' ? [...(entries[0].config.fork?.rounds ?? [])] : [];
  const counts = new Map<string, number>();
  for (const entry of entries) {
    if (entry.type !== 'done') continue;
    const key = parentKey(entry.job);
    const draft = effectOf(entry.job) === 'digest' ? (entry.value as Draft) : undefined;
    if (draft?.kind === 'plan') drafted.set(key, draft.plan);
    if (effectOf(entry.job) !== 'dispatch') continue;
    for (const { digest } of (drafted.get(key) ?? forked.shift()?.plan)?.digests ?? []) {
      const count = counts.get(key) ?? 0;
      paths.set(childKey(key, count), [...(paths.get(key) ?? []), delegationId(digest)]);
      counts.set(key, count + 1);
    }
  }
  return paths;
}
