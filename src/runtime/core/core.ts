import {
  type AnyActorRef,
  type AnyStateMachine,
  createActor,
  type InspectionEvent,
  type Observer,
} from 'xstate';
import type { Budget } from '../../machines/budget.js';
import {
  type Assignment,
  type CoordinatorContext,
  type Stop,
  stop,
} from '../../machines/coordinator-context.js';
import type { CoordinatorEvent } from '../../machines/coordinator-events.js';
import type { Draft, Effect } from '../../machines/effects.js';
import { type Escalation, isCritical } from '../../machines/escalation.js';
import { ORIGIN_KEY } from '../../machines/forked-round.js';
import { parentKey, type RunNode } from '../../machines/node.js';
import type { Conclusion, Notice } from '../../machines/notices.js';
import type { Outcome } from '../../machines/outcome.js';
import type { EventBody, RunEvent } from '../../machines/run-event.js';
import { hasChange } from '../../machines/version.js';
import type { TeamLessons } from '../../recall/extract-entries.js';
import { Mailbox } from '../../signals/mailbox.js';
import { stamp } from '../../signals/parse-signal.js';
import { APP, type CheckedSignal } from '../../signals/signal.js';
import type { Reason } from '../../values/error.js';
import { MAX_DELEGATIONS } from '../../values/limits.js';
import { boundCoordinator, type ChartListener, createRootNode } from './bind-charts.js';
import { type CallRequest, type Command, type EffectActor, NOT_NEEDED } from './commands.js';
import { completeEffect } from './complete-effect.js';
import type { CallEntry, Entry, RunConfig } from './entry.js';
import { Interlock } from './interlock.js';
import type { Job } from './job.js';
import { Jobs } from './jobs.js';
import { Ledger } from './ledger.js';
import { OutputStream } from './output-stream.js';
import { type Asked, Questions } from './questions.js';
import { Stopwatch } from './stopwatch.js';

/** What follows from an entry. The events have no `seq` yet, because unstored `progress` takes numbers too. */
export interface Step {
  events: RunEvent[];
  commands: Command[];
}

const TIME_BUDGET = 'timeMs';

const UNACCEPTED = stop(
  'failed',
  'not-accepted',
  'The machine tried to delegate without a digest that the gate had accepted.',
);
const RUN_WAITS: Reason = {
  code: 'aborted',
  message: 'The run waits for a person. This function runs again when it goes on.',
};

export function assignmentOf({ task, team, route, maxRoute, fork }: RunConfig, version: number): Assignment {
  const assignment = { task, team, startRoute: route, maxRoute, version, earlier: [] };
  return fork ? { ...assignment, earlier: [ORIGIN_KEY], forkedRounds: fork.rounds } : assignment;
}

/**
 * A run tree as a function of its journal. `apply` gives an entry to the machines, and returns the events and
 * commands that follow. It does no I/O and reads no clock, so the same entries always give the same steps.
 */
export class Core implements ChartListener {
  /** The input for the root machine. */
  readonly node = createRootNode(this);
  readonly ledger = new Ledger();
  readonly questions = new Questions((path, event) => this.#report(path, event));
  readonly jobs = new Jobs({
    time: () => this.#time,
    maxDelegations: () => this.#budget.delegations ?? MAX_DELEGATIONS,
    command: (command) => this.#command(command),
    describeCall: (job) => this.#describeCall(job),
    onStart: (job) => this.#reportStart(job),
  });
  status: 'running' | 'waiting' | 'ended' = 'running';
  /** The last outcome that the root has decided on. */
  outcome: Outcome | undefined;
  /** Called for a command that no entry led to, because the app sent the root an event. `takeStep` has it. */
  onStrayCommand = (): void => {};

  readonly #interlock = new Interlock();
  readonly #output = new OutputStream((event) => this.#report([], event));
  /** Runs from the start, through any crash, and stands still while the run waits for a person. */
  readonly #stopwatch = new Stopwatch();
  readonly #inboxes = new Map<string, Mailbox>();
  readonly #senders = new Map<string, RunNode>();
  readonly #lessons = new Map<string, TeamLessons>();
  readonly #escalations: Escalation[] = [];
  #root: AnyActorRef | undefined;
  #config: RunConfig | undefined;
  #version = 0;
  #budget: Budget = {};
  #step: Step = { events: [], commands: [] };
  #mayBeInspected = true;
  #applying = false;
  #at = 0;
  #skippedMs = 0;
  #signalCount = 0;

  /** Starts the root machine. `chart` must come from `bindCharts`. */
  start(
    inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void),
    chart: AnyStateMachine = boundCoordinator,
  ): this {
    const root = createActor(chart, { id: 'coordinator', input: { node: this.node }, inspect });
    // `apply` throws the machine's error, so XState need not report it as unhandled.
    root.subscribe({ error: () => {} });
    this.attach(root.start());
    this.#mayBeInspected = inspect !== undefined;
    return this;
  }

  /** Uses a root machine that the app has made, from `team.logic`. */
  attach(root: AnyActorRef): this {
    this.#root = root;
    return this;
  }

  get runId(): string {
    return this.#config?.runId ?? '';
  }

  get root(): AnyActorRef | undefined {
    return this.#root;
  }

  apply(entry: Entry): Step {
    this.#applying = true;
    this.#at = entry.at;
    this.#skippedMs += entry.skippedMs ?? 0;
    if (this.status === 'waiting' && wakesRun(entry)) this.#wake();
    this.#take(entry);
    for (const escalation of this.#escalations.splice(0))
      this.tellRoot({ type: 'escalation.raised', escalation });
    this.jobs.grant();
    if (hasChange(this.#version, 'idleIsDerived') && this.#isIdle) this.#tellIdle();
    this.#applying = false;
    // XState leaves the children of a failed machine running, so the caller has to end the run.
    const snapshot = this.#root?.getSnapshot();
    if (snapshot?.status === 'error') throw snapshot.error;
    return this.takeStep();
  }

  /** The context of the coordinator with this key, unless it has stopped. */
  contextAt(key: string, path: string[]): CoordinatorContext | undefined {
    return contextOf(this.#findCoordinator(key, path));
  }

  takeStep(): Step {
    const step = this.#step;
    this.#step = { events: [], commands: [] };
    return step;
  }

  /** Ends a run that can no longer be stored. No entry says so, and so the run can be resumed. */
  halt(cause: Stop): RunEvent | undefined {
    this.tellRoot({ type: 'run.halt', stop: cause });
    return this.takeStep().events.find(({ type }) => type === 'run.finished');
  }

  tellRoot(event: CoordinatorEvent): void {
    if (this.#root?.getSnapshot().status === 'active') this.#root.send(event);
  }

  openEffect(effect: Effect, node: RunNode, actor: EffectActor): () => void {
    const permitted = this.#interlock.admit(effect, node.key);
    const job = this.jobs.open(effect, node, actor, permitted);
    if (!permitted) this.#command({ type: 'record', entry: { type: 'stop', stop: UNACCEPTED } });
    if (effect.name === 'execute') this.#senders.set(node.key, node);
    return () => this.#close(job, contextOf(this.#root)?.ending.stop?.reason ?? NOT_NEEDED);
  }

  notify(notice: Notice, { key, path }: RunNode): void {
    switch (notice.type) {
      case 'report':
        if (notice.event.type === 'run.steered') this.#output.reset();
        return this.#report(notice.id === undefined ? path : [...path, notice.id], notice.event);
      case 'result': {
        const result = this.ledger.completeResult(notice.result);
        const type = result.reused ? 'delegation.reused' : 'delegation.finished';
        return this.#report([...path, result.id], { type, result });
      }
      case 'conclusion':
        return this.#conclude(notice.conclusion);
      case 'deliver': {
        const inbox = this.#inboxes.get(key) ?? new Mailbox();
        this.#inboxes.set(key, inbox);
        inbox.add(notice.signal);
        const job = this.jobs.find(`${key}/execute`);
        return job && this.jobs.tell(job, { type: 'signal', signal: notice.signal });
      }
      case 'submit':
        return this.#command(notice);
      case 'escalate':
        return void this.#escalations.push(notice.escalation);
      case 'remember':
        return void this.#lessons.set(key, notice.lessons);
      case 'hold':
        return this.jobs.hold(notice.cause, notice.reason);
      case 'release':
        return this.jobs.release(notice.cause);
    }
  }

  #take(entry: Entry): void {
    if ('job' in entry) return this.#takeFromCall(entry, this.jobs.get(entry));
    switch (entry.type) {
      case 'start':
        return this.#start(entry.config, entry.version);
      case 'resume':
        return this.#resume(entry);
      case 'signal':
        return this.#sendSignal(entry.key, entry.signal);
      case 'spend':
        this.ledger.spend(entry.key, entry.usage);
        return this.#tellBudget();
      case 'answer':
        return this.#reply(this.questions.offer(entry.id, entry.answer, entry.commandId));
      case 'steer':
        return this.tellRoot({ type: 'correction.stored', text: entry.text, commandId: entry.commandId });
      case 'stop':
        return this.tellRoot({ type: 'run.stop', stop: entry.stop });
      case 'timeUp':
        return this.tellRoot({ type: 'budget.timeUp', budget: this.#budget });
      case 'refused': {
        const { error, questionId, commandId } = entry;
        return this.#report([], {
          type: 'input.refused',
          error,
          ...(questionId !== undefined && { questionId }),
          ...(commandId && { commandId }),
        });
      }
      case 'wait':
        return this.#tellIdle();
    }
  }

  #takeFromCall(entry: CallEntry, job: Job): void {
    const { name } = job.effect;
    switch (entry.type) {
      case 'done':
        if (name === 'synthesize' || (name === 'digest' && (entry.value as Draft).kind === 'answer'))
          this.#output.keep();
        this.#close(job, NOT_NEEDED);
        this.#interlock.record(job.effect, entry.value);
        return job.actor.sendBack({ type: `${name}.done`, value: entry.value });
      case 'failed':
        this.#close(job, entry.error);
        return job.actor.sendBack({ type: `${name}.failed`, error: entry.error, retryable: entry.retryable });
      case 'action':
      case 'step':
        if (entry.type === 'step') this.ledger.keepStep(job, entry.name, entry.value);
        if (entry.action) this.ledger.keepAction(job, entry.name, entry.action);
        return this.jobs.tell(job, { type: 'stored', name: entry.name });
      case 'write':
        return this.#output.write(entry.text, job);
      case 'unwrite':
        return this.#output.dropFrom(job);
      case 'ask':
        return this.#reply(this.questions.ask(job, entry.asking));
      case 'accept':
        this.jobs.setIdle(job, false);
        return this.questions.accept(job.key, entry.name);
      case 'idle':
        // An answer may have crossed this message on its way to the call.
        return this.jobs.setIdle(job, entry.idle && !this.questions.has('offered', job));
      case 'lost':
        this.#output.dropFrom(job);
        this.questions.forgetCall(job);
        return this.jobs.restart(job, 'stopped');
    }
  }

  #start(config: RunConfig, version: number): void {
    const { task, team, route, fork } = config;
    this.#config = config;
    this.#version = version;
    this.#budget = config.budget;
    this.jobs.freeSlots = config.concurrency;
    this.ledger.inherit(fork?.actions ?? {});
    for (const { plan } of fork?.rounds ?? []) this.#interlock.recordGated(plan);
    const { ticket, constraints } = task;
    const attachments = Object.keys(task.attachments);
    this.#report([], {
      type: 'run.started',
      team: team.name,
      ticket,
      attachments,
      constraints,
      route,
      ...(config.thread !== undefined && { thread: config.thread }),
      ...(fork && { forkOf: fork.of }),
      ...this.#trace,
    });
    this.tellRoot({ type: 'run.begin', assignment: assignmentOf(config, version) });
    this.#tellBudget();
    this.#startTime();
  }

  #resume({ version, budget, maxRoute }: Extract<Entry, { type: 'resume' }>): void {
    this.#version = version;
    this.#budget = { ...this.#budget, ...budget };
    const { team, thread } = this.#config ?? {};
    this.#report([], {
      type: 'run.resumed',
      team: team?.name ?? '',
      ...(thread && { thread }),
      ...this.#trace,
    });
    this.tellRoot({ type: 'run.resume', version, maxRoute });
    this.#wake();
  }

  /** After a crash or a wait no call is in progress, and each open job starts again from the top. */
  #wake(): void {
    this.status = 'running';
    this.tellRoot({ type: 'run.wake' });
    this.jobs.abortCalls(NOT_NEEDED);
    this.#tellBudget();
    this.#startTime();
    for (const job of this.jobs.all) {
      this.#output.dropFrom(job);
      this.questions.forgetCall(job);
      this.jobs.restart(job);
    }
  }

  #startTime(): void {
    this.#stopwatch.start(this.#time);
    const ms = (this.#budget.timeMs ?? Infinity) - this.#stopwatch.read(this.#time);
    if (ms < Infinity) this.#command({ type: 'setTimer', key: TIME_BUDGET, ms, entry: { type: 'timeUp' } });
  }

  #tellBudget(): void {
    this.tellRoot({ type: 'budget.updated', budget: this.#budget, usage: this.ledger.usageOf('') });
  }

  get #isIdle(): boolean {
    return this.status === 'running' && this.jobs.areIdle;
  }

  #tellIdle(): void {
    this.questions.withdrawUnasked();
    const { outOfDelegations } = this.jobs;
    this.tellRoot({
      type: 'run.idle',
      questions: this.questions.open(),
      outOfDelegations,
      budget: this.#budget,
    });
    this.jobs.grant();
  }

  #conclude(conclusion: Conclusion): void {
    const results = conclusion.results.map((result) => this.ledger.completeResult(result));
    this.outcome = { ...conclusion, runId: this.runId, results, usage: this.ledger.usageOf('') } as Outcome;
    this.status = conclusion.status === 'waiting' ? 'waiting' : 'ended';
    if (this.status === 'ended' && hasChange(this.#version, 'outputIsStreamed'))
      this.#output.finish(conclusion.output);
    this.#report([], {
      type: this.status === 'waiting' ? 'run.waiting' : 'run.finished',
      outcome: this.outcome,
    });
    this.#stopwatch.stop(this.#time);
    this.#command({ type: 'clearTimer', key: TIME_BUDGET });
    this.jobs.abortCalls(RUN_WAITS);
  }

  /** An urgent signal that was sent just before its sender was aborted still reaches a coordinator. */
  #sendSignal(key: string, checked: CheckedSignal): void {
    const sender = this.#senders.get(key);
    const signal = stamp(checked, `s${++this.#signalCount}`, sender?.path.at(-1) ?? APP);
    const recorded = { ...signal, sender: key, ...('output' in checked && { output: checked.output }) };
    const job = this.jobs.find(`${key}/execute`);
    job?.sent.push(checked);
    // The way through the sender's machine costs a step, and only an inspector can tell it from the direct one.
    if (job && this.#mayBeInspected)
      return job.actor.sendBack({ type: 'specialist.signalled', signal: recorded });
    const coordinator = this.#findCoordinator(parentKey(key), sender?.path.slice(0, -1) ?? []);
    if (coordinator) return coordinator.send(recorded);
    if (!sender || signal.type !== 'signal.escalation') return;
    const escalation = { signal, lineage: sender.lineage };
    if (!isCritical(escalation)) return;
    this.#report(sender.path, { type: 'signal.routed', signal, fate: 'delivered', recipients: [] });
    this.#escalations.push(escalation);
  }

  #findCoordinator(key: string, path: string[]): AnyActorRef | undefined {
    const childOf = (actor: AnyActorRef | undefined, id: string) => actor?.getSnapshot().children[id];
    const found = path.reduce((coordinator, id) => childOf(childOf(coordinator, id), 'team'), this.#root);
    return contextOf(found)?.node.key === key ? found : undefined;
  }

  #reply(asked: Asked | undefined): void {
    if (!asked) return;
    const job = this.jobs.get(asked);
    this.jobs.setAsking(job, this.questions.has('awaited', job));
    if (asked.answer !== undefined)
      this.jobs.tell(job, { type: 'answer', name: asked.name, answer: asked.answer });
  }

  #close(job: Job, reason: Reason): void {
    if (job.state === 'closed') return;
    this.jobs.close(job, reason);
    this.#output.dropFrom(job);
    this.questions.withdrawFrom(job);
  }

  #describeCall(job: Job): CallRequest {
    const { key, path, lineage } = job.node;
    const { name } = job.effect;
    const inbox = this.#inboxes.get(key)?.peek() ?? [];
    const maxRoute = name === 'digest' ? this.contextAt(key, path)?.assignment.maxRoute : undefined;
    return {
      effect: completeEffect(job, { ledger: this.ledger, inbox, maxRoute, lessons: this.#lessons }),
      runId: this.runId,
      scope: this.#config?.scope ?? '',
      job: job.key,
      subject: job.subject,
      key,
      path,
      lineage,
      thread: this.#config?.thread,
      recall: this.#config?.recall,
      budget: this.#budget,
      steps: this.ledger.stepsOf(job),
      asked: this.questions.askedBy(job).map(({ name, question: { text, data } }) => [name, { text, data }]),
      inbox: name === 'execute' ? inbox : [],
      sent: job.sent.slice(),
      ...this.#trace,
    };
  }

  get #trace(): { traceparent?: string } {
    const traceparent = this.#config?.traceparent;
    return traceparent ? { traceparent } : {};
  }

  #reportStart({ effect, node: { path } }: Job): void {
    if (effect.name !== 'execute' && effect.name !== 'enter') return;
    const { digest, route } = effect.args;
    this.#report(path, {
      type: 'delegation.started',
      id: path.at(-1) ?? '',
      specialist: digest.handoff.to,
      route,
    });
  }

  #report(path: string[], body: EventBody): void {
    this.#step.events.push({ ...body, runId: this.runId, seq: 0, at: this.#at, path });
  }

  #command(command: Command): void {
    this.#step.commands.push(command);
    if (!this.#applying) this.onStrayCommand();
  }

  get #time(): number {
    return this.#at - this.#skippedMs;
  }
}

const contextOf = (actor: AnyActorRef | undefined): CoordinatorContext | undefined =>
  actor?.getSnapshot().context;

function wakesRun(entry: Entry): boolean {
  if (entry.type === 'signal') return entry.signal.type === 'signal.escalation';
  return entry.type === 'answer' || entry.type === 'steer' || entry.type === 'stop';
}
