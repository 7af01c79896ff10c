import type { ResultRecord } from '../../machines/delegations.js';
import { parentKey } from '../../machines/node.js';
import type { Action, Result } from '../../machines/outcome.js';
import type { Json } from '../../values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';
import type { TakenAction } from './entry.js';
import type { Job } from './job.js';

const specialistOf = ({ effect, node }: Job) =>
  effect.name === 'execute' ? JSON.stringify([...node.lineage, effect.args.digest.handoff.to]) : undefined;

/** What a run tree has spent and done. A delegation's key covers everything beneath it, and `''` the whole run. */
export class Ledger {
  readonly #usage = new Map<string, Usage>();
  readonly #steps = new Map<string, [string, Json][]>();
  /** By delegation, and then by job and step. A step that runs again replaces its earlier record. */
  readonly #actions = new Map<string, Map<string, TakenAction>>();

  spend(key: string, usage: Usage): void {
    this.#usage.set(key, addUsage(this.usageOf(key), usage));
    if (key !== '') this.spend(parentKey(key), usage);
  }

  usageOf(key: string): Usage {
    return this.#usage.get(key) ?? NO_USAGE;
  }

  keepStep({ key }: Job, name: string, value: Json): void {
    const steps = this.#steps.get(key) ?? [];
    steps.push([name, value]);
    this.#steps.set(key, steps);
  }

  stepsOf({ key }: Job): [string, Json][] {
    return this.#steps.get(key)?.slice() ?? [];
  }

  keepAction(job: Job, name: string, action: Action): void {
    const taken = { action, specialist: specialistOf(job) };
    for (let key = job.node.key; key !== ''; key = parentKey(key)) {
      const actions = this.#actions.get(key) ?? new Map<string, TakenAction>();
      this.#actions.set(key, actions.set(`${job.key} ${name}`, taken));
    }
  }

  /** Takes over the actions of a fork's origin. */
  inherit(actions: Record<string, TakenAction[]>): void {
    for (const [key, taken] of Object.entries(actions))
      this.#actions.set(key, new Map(taken.map((one, index) => [String(index), one])));
  }

  /** What the job's specialist did within these delegations. */
  earlierActions(job: Job, keys: string[]): Action[] {
    return keys
      .flatMap((key) => this.takenIn(key))
      .filter(({ specialist }) => specialist === specialistOf(job))
      .map(({ action }) => action);
  }

  completeResult({ key, withheld, ...result }: ResultRecord): Result {
    const actions = this.takenIn(key).map(({ action }) => (withheld ? { name: action.name } : action));
    return { ...result, usage: this.usageOf(key), actions } as Result;
  }

  takenIn(key: string): TakenAction[] {
    return [...(this.#actions.get(key)?.values() ?? [])];
  }
}
