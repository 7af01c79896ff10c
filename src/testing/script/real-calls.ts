import type { Digest } from '../../digest/digest.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Route } from '../../routes/route.js';
import type { Toolkit } from '../../runtime/functions.js';
import type { Given } from './add-stand-ins.js';
import { callReal } from './call-real.js';
import { type PlanFinding, PlanWatch } from './plan-watch.js';
import type { TeamFunction } from './replace-functions.js';
import { MADE_UP_TICKET, type RealFunction, type ScriptedTeam } from './scripted-team.js';
import { MADE_UP, madeUpReads } from './stand-in.js';
import { SCRIPTED } from './write-digest.js';

/** The arguments of any real function. */
export type RealArgs = Given & Toolkit & { route?: Route; digest?: Digest };

/** A call of a real function that has returned. */
export interface RealCall {
  name: RealFunction;
  original: TeamFunction['original'];
  args: RealArgs;
  returned?: unknown;
  /** Whether it read anything that the kit made up, or looked for attachments in a task that has none. */
  readMadeUp: boolean;
}

/** Makes the calls of real functions in one scripted run, and watches what they do. */
export class RealCalls {
  readonly made: RealCall[] = [];
  /** The findings that do not fail the run. */
  readonly findings: PlanFinding[] = [];
  readonly #scripted: ScriptedTeam;
  readonly #onFault: (fault: Error) => void;
  readonly #plans: PlanWatch;

  constructor(scripted: ScriptedTeam, onFault: (fault: Error) => void) {
    this.#scripted = scripted;
    this.#onFault = onFault;
    this.#plans = new PlanWatch(scripted, (finding) => {
      if (finding.level === 'fault') onFault(new Error(finding.message));
      else this.findings.push(finding);
    });
  }

  hear(event: RunEvent): void {
    this.#plans.hear(event);
  }

  async call({ name, team, original }: TeamFunction, args: RealArgs): Promise<unknown> {
    const call: RealCall = { name: name as RealFunction, original, args, readMadeUp: false };
    const readsBefore = madeUpReads().data;
    const watched = (given: RealArgs) => original(this.#watch(given, call) as never);
    const returned = await callReal(call.name, watched, args, this.#onFault);
    const readStandIn = madeUpReads().data > readsBefore;
    call.readMadeUp ||= readStandIn;
    call.returned = returned;
    this.made.push(call);
    if (name === 'digest' && args.route && !args.abortSignal.aborted)
      this.#plans.noteTry({ team, path: args.path, route: args.route, returned, readStandIn });
    return returned;
  }

  /** A stand-in notes its own reads. This notes the reads of made-up values that look real. */
  #watch(given: RealArgs, call: RealCall): RealArgs {
    const { isSample, beforeModelCall } = this.#scripted;
    const onRead = <Owner extends object>(owner: Owner, key: keyof Owner) => {
      let value = owner[key];
      const get = () => {
        call.readMadeUp = true;
        return value;
      };
      const set = (changed: typeof value) => {
        value = changed;
      };
      Object.defineProperty(owner, key, { get, set });
    };
    const { task, digest, output, results = [] } = call.args;
    const isBuiltOnMadeUp = this.made.some(({ name, readMadeUp }) => name === 'synthesize' && readMadeUp);
    if (digest?.problemStatement.startsWith(SCRIPTED)) onRead(given, 'digest');
    if (output !== undefined && (isSample(output) || isBuiltOnMadeUp)) onRead(given, 'output');
    if (task?.ticket === MADE_UP_TICKET || task?.ticket.startsWith(SCRIPTED)) onRead(given, 'task');
    else if (task && Object.keys(task.attachments).length === 0) onRead(task, 'attachments');
    for (const [index, result] of (given.results ?? []).entries())
      if (isSample(results[index]?.output) && results[index]?.output !== MADE_UP) onRead(result, 'output');

    given.step = (key, fn, options) => {
      if (options?.kind === 'model') beforeModelCall?.();
      return call.args.step(key, fn, options);
    };
    return given;
  }
}
