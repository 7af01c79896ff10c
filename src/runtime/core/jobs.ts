import type { Effect } from '../../machines/effects.js';
import type { RunNode } from '../../machines/node.js';
import type { HoldCause } from '../../machines/notices.js';
import { type Reason, SignalboxError } from '../../values/error.js';
import {
  type CallRequest,
  type Command,
  type EffectActor,
  type StopRequest,
  type ToCall,
  usesStore,
} from './commands.js';
import type { JobName } from './entry.js';
import {
  deadlineOf,
  hasCall,
  type Job,
  resultAtTimeLimit,
  resultWithoutCall,
  subjectOf,
  timeLimitOf,
} from './job.js';
import { Stopwatch } from './stopwatch.js';

/** What the jobs need from the rest of the core. */
interface JobsOwner {
  /** Milliseconds by the journal. */
  time(): number;
  maxDelegations(): number;
  command(command: Command): void;
  describeCall(job: Job): CallRequest;
  /** A delegation is about to do its first work. */
  onStart(job: Job): void;
}

/** The run's output has nothing after it to pay for, so its function gets a moment to finish. */
const SYNTHESIS_GRACE_MS = 1000;
/** After a correction, how long an action that has begun gets to finish. */
const ACTION_GRACE_MS = 10_000;

/** Only a specialist's own work holds a slot, so a nested team cannot starve its members. */
const needsSlot = ({ effect }: Job) => effect.name === 'execute';
const nameOf = ({ key, subject }: Job): JobName => ({ job: key, subject });

/** The open jobs of a run tree, and which of them may run. It goes by the journal alone, so a replay agrees. */
export class Jobs {
  freeSlots = 0;
  /** One more delegation would start, and the budget has none left. */
  outOfDelegations = false;
  /** The keys of the delegations that have started. */
  readonly started = new Set<string>();
  readonly #owner: JobsOwner;
  readonly #open = new Map<string, Job>();
  readonly #counts = new Map<string, number>();
  #queue: Job[] = [];
  readonly #holds = new Map<HoldCause, Reason>();

  constructor(owner: JobsOwner) {
    this.#owner = owner;
  }

  get all(): Job[] {
    return [...this.#open.values()];
  }

  /** Whether nothing will happen unless something comes from outside. */
  get areIdle(): boolean {
    for (const { state, call } of this.#open.values())
      if (state === 'running' || state === 'refused' || call === 'busy') return false;
    return true;
  }

  find(key: string): Job | undefined {
    return this.#open.get(key);
  }

  /** The job that an entry belongs to. Throws if the charts have come to other work than the journal has. */
  get({ job: key, subject }: JobName): Job {
    const job = this.#open.get(key);
    if (job && (subject ?? job.subject) === job.subject) return job;
    const difference = job
      ? `about ${subject}, where the run has come to ${job.subject}`
      : 'which the run was not doing';
    throw new SignalboxError('journal-mismatch', `The journal has an entry for "${key}", ${difference}.`);
  }

  open(effect: Effect, node: RunNode, actor: EffectActor, permitted: boolean): Job {
    const job: Job = {
      key: this.#keyFor(effect, node),
      subject: subjectOf(effect, node),
      effect,
      node,
      actor,
      state: permitted ? 'queued' : 'refused',
      call: 'none',
      stopwatch: new Stopwatch(),
      sent: [],
      undelivered: [],
    };
    this.#open.set(job.key, job);
    if (permitted) this.#queue.push(job);
    return job;
  }

  close(job: Job, reason: Reason): void {
    this.#open.delete(job.key);
    this.#leave(job, 'closed');
    this.tell(job, { type: 'abort', reason });
  }

  tell(job: Job, message: ToCall): void {
    if (!hasCall(job)) return;
    if (message.type === 'answer' && job.state === 'queued') job.undelivered.push(message);
    else this.#owner.command({ type: 'tell', job: job.key, message });
  }

  /** A job that waits for a person holds no slot, and its time stands still. */
  setAsking(job: Job, asking: boolean): void {
    if (asking) this.#leave(job, 'asking');
    else if (job.state === 'asking') this.#requeue(job);
    this.setIdle(job, false);
  }

  /** A step that hangs beside a question must not hang the run, so a busy call always has a time limit. */
  setIdle(job: Job, idle: boolean): void {
    job.call = idle ? 'idle' : 'busy';
    if (job.state === 'running') return;
    if (idle || job.state === 'queued') this.#owner.command({ type: 'clearTimer', key: job.key });
    else this.#setTimer(job, timeLimitOf(job.effect));
  }

  /** The job's call is gone. Another starts from the top, as soon as one may. */
  restart(job: Job, call: 'none' | 'stopped' = 'none'): void {
    job.call = call;
    job.undelivered = [];
    if (job.state === 'running' && this.#mayRun(job)) this.#run(job);
    else if (job.state === 'running' || job.state === 'asking') this.#requeue(job);
  }

  /** Ends every call. The jobs stay open. */
  abortCalls(reason: Reason): void {
    for (const job of this.#open.values()) {
      this.tell(job, { type: 'abort', reason });
      job.call = 'none';
    }
  }

  hold(cause: HoldCause, reason: Reason): void {
    this.#holds.set(cause, reason);
    for (const job of this.all) {
      if (job.effect.name === 'backoff') this.restart(job);
      else if (!usesStore(job.effect)) this.tell(job, this.#stopRequest(job));
    }
  }

  release(cause: HoldCause): void {
    this.#holds.delete(cause);
  }

  /** Runs the queued jobs that can run, first come, first served. */
  grant(): void {
    this.outOfDelegations = false;
    if (this.#queue.length > 0) this.#queue = this.#queue.filter((job) => !this.#tryToRun(job));
  }

  #tryToRun(job: Job): boolean {
    if (!this.#mayRun(job) || (needsSlot(job) && this.freeSlots === 0)) return false;
    const { name } = job.effect;
    if ((name === 'execute' || name === 'enter') && !this.started.has(job.node.key)) {
      this.outOfDelegations = this.started.size >= this.#owner.maxDelegations();
      if (this.outOfDelegations) return false;
      this.started.add(job.node.key);
      this.#owner.onStart(job);
    }
    if (needsSlot(job)) this.freeSlots--;
    this.#run(job);
    return true;
  }

  /** While calls are held, the run can still close, and policy gets one try at an output that is already paid for. */
  #mayRun(job: Job): boolean {
    const { name } = job.effect;
    return (
      this.#holds.size === 0 ||
      hasCall(job) ||
      name === 'close' ||
      (name === 'judgeOutput' && job.call !== 'stopped')
    );
  }

  #run(job: Job): void {
    const { effect } = job;
    job.state = 'running';
    const result = resultWithoutCall(job);
    if (result) return this.#owner.command({ type: 'record', entry: { ...nameOf(job), ...result } });

    const time = this.#owner.time();
    if (!hasCall(job) && deadlineOf(effect) === undefined) job.stopwatch = new Stopwatch();
    job.stopwatch.start(time);
    if (!usesStore(effect)) this.#setTimer(job, timeLimitOf(effect) - job.stopwatch.read(time));
    if (!hasCall(job) && effect.name !== 'backoff') this.#startCall(job);
    for (const answer of job.undelivered.splice(0)) this.tell(job, answer);
  }

  #startCall(job: Job): void {
    const request = this.#owner.describeCall(job);
    if (this.#holds.size > 0 && !usesStore(job.effect)) request.stop = this.#stopRequest(job);
    job.call = 'busy';
    this.#owner.command({ type: 'start', request, actor: job.actor });
  }

  #stopRequest({ effect }: Job): StopRequest {
    const correction = this.#holds.get('correction');
    if (correction) return { type: 'stop', reason: correction, graceMs: ACTION_GRACE_MS, waitFor: 'actions' };
    const graceMs = effect.name === 'synthesize' ? SYNTHESIS_GRACE_MS : 0;
    return { type: 'stop', reason: this.#holds.get('budget') as Reason, graceMs };
  }

  #requeue(job: Job): void {
    this.#leave(job, 'queued');
    this.#queue.push(job);
  }

  /** Takes a job out of the queue or its slot, and stops its time. */
  #leave(job: Job, next: Job['state']): void {
    if (job.state === 'running' && needsSlot(job)) this.freeSlots++;
    if (job.state === 'queued') this.#queue = this.#queue.filter((queued) => queued !== job);
    job.state = next;
    job.stopwatch.stop(this.#owner.time());
    this.#owner.command({ type: 'clearTimer', key: job.key });
  }

  #setTimer(job: Job, ms: number): void {
    const entry = { ...nameOf(job), ...resultAtTimeLimit(job.effect) };
    this.#owner.command({ type: 'setTimer', key: job.key, ms, entry });
  }

  /** Every attempt of a delegation has the same key, under which its steps and answers are kept. */
  #keyFor({ name }: Effect, node: RunNode): string {
    const key = `${node.key}/${name}`;
    if (name === 'execute') return key;
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return `${key}.${count}`;
  }
}
