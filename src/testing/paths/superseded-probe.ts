import type { Result } from '../../machines/outcome.js';
import type { Write } from '../../runtime/functions.js';
import { clone, isRecord } from '../../values/json.js';
import { callReal } from '../script/call-real.js';
import type { RealArgs, RealCall } from '../script/real-calls.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { MADE_UP, OTHER_MADE_UP } from '../script/stand-in.js';

const ignore = () => {};
const write: Write = Object.assign(() => {}, { reset: ignore });

/** Finds a function whose output depends on work that has been redone, by calling it again with other results. */
export class SupersededProbe {
  readonly #scripted: ScriptedTeam;
  /** The functions that have been reported, or whose output differs from call to call. */
  readonly #settled = new Set<string>();

  constructor(scripted: ScriptedTeam) {
    this.#scripted = scripted;
  }

  /** Whether the call's output changes when its superseded results are changed or left out. True once a function. */
  async findsUse(call: RealCall): Promise<boolean> {
    const { name, args } = call;
    const { results = [] } = args;
    const identity = [name, ...args.path].join('\n');
    const makesOutput = name === 'synthesize' || (name === 'digest' && hasAnswer(call.returned));
    if (!makesOutput || this.#settled.has(identity) || !results.some((one) => one.superseded)) return false;

    const output = await this.#outputOf(call, results);
    const changed = results.map((one) => (one.superseded ? { ...one, output: alter(one.output) } : one));
    for (const variant of [changed, results.filter((one) => !one.superseded)]) {
      const other = await this.#outputOf(call, variant);
      if (other === undefined || other === output) continue;
      this.#settled.add(identity);
      // A model, a clock or a random id changes the output too.
      return (await this.#outputOf(call, results)) === output;
    }
    return false;
  }

  /** The output as JSON text. A throw or a plan shows nothing, since no run has these results. */
  async #outputOf({ name, original, args }: RealCall, results: Result[]): Promise<string | undefined> {
    const step: RealArgs['step'] = async (_key, fn, options) => {
      if (options?.kind === 'model') this.#scripted.beforeModelCall?.();
      return fn();
    };
    const toolkit = {
      step,
      write,
      spend: ignore,
      progress: ignore,
      abortSignal: new AbortController().signal,
    };
    const given = { ...args, ...toolkit, results: clone(results) };
    const asText = async (all: never) => {
      const returned = await original(all);
      return name === 'digest' && !hasAnswer(returned) ? undefined : JSON.stringify([returned]);
    };
    return (await callReal(name, asText, given, ignore).catch(ignore)) as string | undefined;
  }
}

const hasAnswer = (returned: unknown) => isRecord(returned) && returned.answer !== undefined;

/** A value of the same shape, with every text, number and flag in it changed. */
function alter(value: unknown): unknown {
  if (value === MADE_UP) return OTHER_MADE_UP;
  if (typeof value === 'string') return `Earlier: ${value}`;
  if (typeof value === 'number') return value + 1;
  if (typeof value === 'boolean') return !value;
  if (Array.isArray(value)) return value.map(alter);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, alter(field)]));
}
