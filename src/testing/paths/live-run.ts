import type { AnyStateMachine } from 'xstate';
import type { RunEvent } from '../../machines/run-event.js';
import type { CallRequest, EffectActor, FromCall } from '../../runtime/core/commands.js';
import { Core } from '../../runtime/core/core.js';
import type { RunConfig } from '../../runtime/core/entry.js';
import type { Job } from '../../runtime/core/job.js';
import { prepareRun } from '../../runtime/prepare-run.js';
import type { Call, RunRequest } from '../../runtime/runner/backend.js';
import { LocalBackend } from '../../runtime/runner/local-backend.js';
import { Runner } from '../../runtime/runner/runner.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import { manualClock } from '../manual-clock.js';
import { type RealArgs, RealCalls } from '../script/real-calls.js';
import { replaceFunctions } from '../script/replace-functions.js';
import type { ScriptedTeam } from '../script/scripted-team.js';
import { settle } from '../settle.js';
import { noCoverage, recordCoverage } from './coverage.js';
import { done, type Step } from './step.js';

/** The local backend, except that each call waits for the path to say what becomes of it. */
class ScriptedBackend extends LocalBackend {
  readonly calls = new Map<string, { say(message: FromCall): void; perform(): Promise<unknown> }>();

  override startCall(request: CallRequest, say: (message: FromCall) => void, actor: EffectActor): Call {
    let call: Call | undefined;
    const perform = () =>
      new Promise((resolve, reject) => {
        const hear = (message: FromCall) => {
          if (message.type === 'done') resolve(message.value);
          else if (message.type === 'failed') reject(new Error(`Your ${message.error.message}`));
          // A real policy that asks is told yes. The paths on which a run waits are scripted ones.
          else if (message.type === 'ask')
            call?.tell({ type: 'answer', name: message.asking.name, answer: true });
          else if (message.type !== 'accept') say(message);
        };
        call = super.startCall(request, hear, actor);
      });
    this.calls.set(request.job, { say, perform });
    return { tell: (message) => call?.tell(message) };
  }
}

/** The real runner, on a memory store of its own, which takes the steps of a path. */
export class LiveRun {
  readonly events: RunEvent[] = [];
  readonly reached = noCoverage();
  readonly real: RealCalls;
  readonly #chart: AnyStateMachine;
  readonly #config: RunConfig;
  readonly #team: TeamDefinition;
  readonly #context: unknown;
  readonly #clock = manualClock();
  #process: { core: Core; backend: ScriptedBackend; runner: Runner };
  #fault: unknown;

  constructor(chart: AnyStateMachine, scripted: ScriptedTeam, config: RunConfig) {
    this.#chart = chart;
    this.#config = config;
    this.#context = scripted.context;
    this.real = new RealCalls(scripted, this.#noteFault);
    // A path performs only the calls of real functions, so no other reaches these.
    this.#team = replaceFunctions(
      scripted.team,
      (replaced) => (args: RealArgs) => this.real.call(replaced, args),
    );
    this.#process = this.#open({ start: config });
  }

  get core(): Core {
    return this.#process.core;
  }

  /** Resolves when the run is idle. Throws what a machine or a real function threw. */
  async rest(): Promise<void> {
    await settle();
    if (this.#fault) throw this.#fault;
  }

  /** Runs the team's own code for a job. The runner hears the result when the returned step is taken. */
  async perform(job: Job): Promise<Step> {
    const performing = this.#process.backend.calls.get(job.key)?.perform();
    const value = await performing?.catch(this.#noteFault);
    if (this.#fault) throw this.#fault;
    return done(job, value);
  }

  async take(step: Step): Promise<void> {
    const { core, backend } = this.#process;
    if (step.type === 'say' && step.job.effect.name === 'backoff')
      await this.#clock.advance(step.job.effect.args.delayMs);
    else if (step.type === 'say') backend.calls.get(step.job.key)?.say(step.message);
    else if (step.type === 'send') core.root?.send(step.event);
    else if (step.type === 'reuseId') await this.#reuseId();
    else if (step.type === 'resume') {
      await this.close();
      this.#process = this.#open({ resume: { answers: {}, budget: step.budget } });
    } else {
      backend.commit = () => Promise.reject(new Error('The disk is full.'));
      core.root?.send({ type: 'signal.attention', to: 'coordinator', summary: 'This cannot be stored.' });
    }
    await this.rest();
  }

  close(): Promise<void> {
    return this.#process.runner.close();
  }

  readonly #noteFault = (fault: unknown) => {
    this.#fault ??= fault;
  };

  #open(request: RunRequest, onError = this.#noteFault) {
    const onEvent = (event: RunEvent) => {
      this.events.push(event);
      this.real.hear(event);
    };
    const options = { runId: this.#config.runId, context: this.#context, clock: this.#clock, onEvent };
    const backend = new ScriptedBackend(this.#team, {
      ...prepareRun(this.#team, 'A path.', options),
      request,
    });
    const core = new Core().start(recordCoverage(this.reached), this.#chart);
    core.root?.subscribe({ error: onError });
    const runner = new Runner(backend, core);
    void runner.open(request);
    return { core, backend, runner };
  }

  async #reuseId(): Promise<void> {
    const refusals: unknown[] = [];
    const { runner } = this.#open({ start: this.#config }, (error) => refusals.push(error));
    await settle();
    await runner.close();
    if (!refusals.some((error) => error instanceof SignalboxError && error.code === 'run-exists'))
      throw new Error('A second run with the same id was not refused.');
  }
}
