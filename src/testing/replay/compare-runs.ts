import type { Digest } from '../../digest/digest.js';
import type { Action, Result } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Confidence } from '../../signals/signal.js';
import { fingerprint } from '../../values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';

/** A value in the recording, and in the replay. It is `undefined` where that run has none. */
export interface Difference<Value> {
  before: Value | undefined;
  after: Value | undefined;
}

/** How a delegation's last result differs from the recorded one. Only the fields that differ are present. */
export interface Change {
  id: string;
  /** Delegation ids from the root team down. */
  path: string[];
  specialist: string;
  status?: Difference<Result['status']>;
  digest?: Difference<Digest>;
  output?: Difference<unknown>;
  confidence?: Difference<Confidence>;
  /** In any of its passes, so that a later pass cannot hide a criterion that is newly unmet. */
  unmet?: Difference<string[]>;
  /** Its steps and tool calls, by name and input. Their order does not count. */
  actions?: Difference<Pick<Action, 'name' | 'input'>[]>;
  /** Over all its passes. A result that a fork reused had no cost to compare. */
  cost?: Difference<Usage>;
}

const FIELDS = ['status', 'digest', 'output', 'confidence', 'unmet'] as const;
/** Sums of the same amounts in another order differ by this much. */
const ROUNDING = 1e-9;

export function compareRuns(recorded: RunEvent[], replayed: RunEvent[]): Change[] {
  const [befores, afters] = [resultsByPath(recorded), resultsByPath(replayed)];
  return [...new Map([...befores, ...afters])].flatMap(([place, { id, specialist }]) => {
    const [before, after] = [befores.get(place), afters.get(place)];
    const differences: [string, Difference<unknown>][] = FIELDS.filter(
      (field) => fingerprint([before?.[field]]) !== fingerprint([after?.[field]]),
    ).map((field) => [field, { before: before?.[field], after: after?.[field] }]);
    const actions = { before: before && actionsOf(before), after: after && actionsOf(after) };
    if (printAll(actions.before) !== printAll(actions.after)) differences.push(['actions', actions]);
    if (!before?.reused && !costsTheSame(before?.usage, after?.usage))
      differences.push(['cost', { before: before?.usage, after: after?.usage }]);
    if (differences.length === 0) return [];
    return { id, path: JSON.parse(place), specialist, ...Object.fromEntries(differences) };
  });
}

function resultsByPath(events: RunEvent[]): Map<string, Result> {
  const results = new Map<string, Result>();
  for (const event of events) {
    if (event.type !== 'delegation.finished' && event.type !== 'delegation.reused') continue;
    const place = JSON.stringify(event.path);
    const unmet = [...new Set([results.get(place), event.result].flatMap((pass) => pass?.unmet ?? []))];
    results.set(place, {
      ...event.result,
      ...(unmet.length > 0 && { unmet }),
      usage: addUsage(results.get(place)?.usage ?? NO_USAGE, event.result.usage),
    });
  }
  return results;
}

/** Results that release 0.1 stored have no actions. */
const actionsOf = ({ actions = [] }: Result) =>
  actions.map(({ name, input }) => ({ name, ...(input !== undefined && { input }) }));

const printAll = (items: unknown[] = []) => items.map(fingerprint).sort().join();

const costsTheSame = (a = NO_USAGE, b = NO_USAGE) =>
  a.totalTokens === b.totalTokens && Math.abs(a.cost - b.cost) < ROUNDING;
