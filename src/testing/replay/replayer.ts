import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { CallRequest, FromCall } from '../../runtime/core/commands.js';
import { Core } from '../../runtime/core/core.js';
import type { Around, CallInfo, StepInfo } from '../../runtime/functions.js';
import { localDriver } from '../../runtime/handles/local-driver.js';
import { type RunHandle, startRun } from '../../runtime/handles/run-handle.js';
import { type PreparedRun, prepareRun } from '../../runtime/prepare-run.js';
import { Runner } from '../../runtime/runner/runner.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { SignalboxError } from '../../values/error.js';
import { fingerprint } from '../../values/json.js';
import { settle } from '../settle.js';
import { RecordedActions, refuseAction, toError } from './answer-actions.js';
import { Playback } from './playback.js';
import { describeJob, isSamePath, isUnfinished, type RecordedRun } from './read-recorded.js';
import { isReal, reopenRealWork, replayStore, withStandIns } from './replay-team.js';
import { StandIns } from './stand-ins.js';
import { WatchedBackend } from './watched-backend.js';

interface Settings {
  real: readonly string[];
  live: boolean;
  context: unknown;
}

/** One replay. It plays the app's part too, with the recorded answers, corrections, signals and cancellation. */
export class Replayer {
  readonly events: RunEvent[] = [];
  readonly #team: TeamDefinition;
  readonly #recorded: RecordedRun;
  readonly #settings: Settings;
  readonly #playback = new Playback();
  readonly #actions: RecordedActions;
  readonly #questions = new Map<string, Question & { isTried?: true }>();
  readonly #failure = new AbortController();
  #core: Core | undefined;
  #answersOnTheirWay = 0;

  constructor(team: TeamDefinition, recorded: RecordedRun, settings: Settings) {
    const standIns = new StandIns(recorded, this.#playback);
    this.#team = { ...withStandIns(team, standIns, settings.real), store: replayStore(recorded) };
    this.#recorded = recorded;
    this.#settings = settings;
    this.#actions = new RecordedActions(recorded.jobs);
  }

  async run(): Promise<Outcome> {
    const driver = { ...localDriver(this.#team), drive: (run: PreparedRun) => this.#drive(run) };
    const handle = await startRun(this.#team, driver, this.#prepare());
    for (const command of this.#recorded.commands) this.#schedule(command, handle);
    const isAsking = (path: string[]) =>
      [...this.#questions.values()].some((open) => isSamePath(open.path, path));
    for (;;) {
      const changed = this.#playback.changed();
      await settle();
      const last = this.events.at(-1);
      if (last?.type === 'run.finished' || (last?.type === 'run.waiting' && this.#failure.signal.aborted)) {
        this.#failure.signal.throwIfAborted();
        return last.outcome;
      }
      if (this.#answerOne(handle) || (await this.#playback.makeMove(isAsking))) continue;
      if (last?.type === 'run.waiting' && this.#answersOnTheirWay === 0) return last.outcome;
      await changed;
    }
  }

  #prepare(): PreparedRun {
    const { runId, scope, task, route, maxRoute, budget, fork } = this.#recorded.config;
    const { context, real } = this.#settings;
    const around: Around = (_call: CallInfo, next: () => Promise<unknown>) => next();
    around.step = (step, next) => this.#answerStep(step, next);
    const run = prepareRun(this.#team, task, {
      runId,
      scope: scope || undefined,
      route,
      maxRoute,
      budget,
      context,
      around,
      abortSignal: this.#failure.signal,
      onEvent: (event: RunEvent) => this.#hear(event),
    });
    if (fork && 'start' in run.request) run.request.start.fork = reopenRealWork(fork, this.#recorded, real);
    return run;
  }

  #drive(run: PreparedRun): Promise<Outcome> {
    const backend = new WatchedBackend(this.#team, run, (request, say) => {
      const { name, path, specialists } = describeJob(request);
      if (!isReal(this.#settings.real, name, specialists)) return undefined;
      const recorded = this.#recorded.jobs.filter((job) => job.name === name && isSamePath(job.path, path));
      const { leave } = this.#playback.startReal(
        { path, say },
        recorded.map(({ end }) => end?.position ?? Infinity),
      );
      return { mayPass: (message) => this.#mayPass(request, message), onEnd: leave };
    });
    const core = new Core().start();
    this.#core = core;
    return new Promise((resolve, reject) => new Runner(backend, core, { resolve, reject }).open(run.request));
  }

  #schedule({ position, entry }: RecordedRun['commands'][number], handle: RunHandle): void {
    const { budget } = this.#recorded.config;
    // Time is up only for work that never ended. A real function may be faster now.
    this.#playback.add(entry.type === 'timeUp' ? Infinity : position, () => {
      if (entry.type === 'steer') return handle.steer(entry.text);
      if (entry.type === 'signal') return this.#core?.root?.send(entry.signal);
      if (entry.type === 'timeUp') return this.#core?.tellRoot({ type: 'budget.timeUp', budget });
      return entry.stop.status === 'cancelled'
        ? handle.cancel()
        : this.#core?.tellRoot({ type: 'run.stop', stop: entry.stop });
    });
  }

  #hear(event: RunEvent): void {
    this.events.push(event);
    if (event.type === 'question.asked') this.#questions.set(event.question.id, { ...event.question });
    if (event.type === 'question.answered' || event.type === 'question.withdrawn')
      this.#questions.delete(event.id);
    this.#playback.notify();
  }

  async #answerStep(step: StepInfo, next: () => Promise<unknown>): Promise<unknown> {
    if (step.kind === 'model') return next();
    const recorded = this.#actions.find(step);
    const call = this.#playback.realCallAt(step.call.path);
    if (recorded?.usage) call?.say({ type: 'spend', usage: recorded.usage });
    if (recorded?.error) throw toError(recorded.error);
    if (recorded && !isUnfinished(recorded)) return recorded.value;
    if (this.#settings.live) return next();
    if (recorded) {
      // It was aborted then, and waits for the same now.
      call?.leave();
      await this.#playback.waitFor(Infinity, this.#failure.signal);
      throw new SignalboxError('not-recorded', 'The recording has no result for this action.');
    }
    // A function may catch the error, so the whole run is stopped.
    this.#failure.abort(refuseAction(step, step.call.path, 'which the recording lacks'));
    throw this.#failure.signal.reason;
  }

  /** A provider runs its own tools inside a model call, so the recording cannot answer for one that is being approved. */
  #mayPass({ path }: CallRequest, message: FromCall): boolean {
    const approves = message.type === 'action' && message.action.unfinished && !message.details;
    if (!approves || this.#settings.live) return true;
    this.#failure.abort(refuseAction(message.action, path, "which the model's provider would run again"));
    return false;
  }

  /** An answer counts only for the same text and data. If today's schema refuses it, its question stays open. */
  #answerOne(handle: RunHandle): boolean {
    const question = [...this.#questions.values()].find(({ isTried }) => !isTried);
    if (!question) return false;
    question.isTried = true;
    const print = ({ path, text, data }: Question) => fingerprint({ path, text, data });
    const { answers } = this.#recorded;
    const index = answers.findIndex((one) => print(one.question) === print(question));
    const [found] = index < 0 ? [] : answers.splice(index, 1);
    if (!found) return true;
    // The asker may need a slot that a stand-in holds, so the playback goes on meanwhile.
    const onSettled = () => {
      this.#answersOnTheirWay--;
      this.#playback.notify();
    };
    this.#answersOnTheirWay++;
    handle.answer(question.id, found.answer).then(onSettled, onSettled);
    return true;
  }
}
