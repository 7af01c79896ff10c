import { Mailbox } from '../../signals/mailbox.js';
import type { RoutedSignal } from '../../signals/signal.js';
import { type Reason, SignalboxError, toReason } from '../../values/error.js';
import { clone, type Json } from '../../values/json.js';
import type { Clock } from '../clock.js';
import {
  type CallRequest,
  type EffectActor,
  endsCall,
  type FromCall,
  type StopRequest,
  type ToCall,
} from '../core/commands.js';
import type { NoReply } from '../core/entry.js';
import { afterMicrotasks } from '../event-loop.js';
import type { Around } from '../functions.js';
import type { Call } from '../runner/backend.js';
import type { LeaseGuard } from '../store/journal-writer.js';
import type { Store } from '../store/store.js';
import type { TeamDefinition } from '../team-definition.js';

/** What a call needs that is not JSON. */
export interface CallEnvironment {
  /** The root team. */
  team: TeamDefinition;
  context: unknown;
  clock: Clock;
  around?: Around | undefined;
  lease?: LeaseGuard | undefined;
  /** Present when the machines run in this process. */
  actor?: EffectActor;
}

interface Waiter {
  resolve(value: Json): void;
  reject(error: unknown): void;
}

const toError = ({ code, message }: Reason) =>
  new SignalboxError(code === 'timeout' ? 'timeout' : 'aborted', message);

/** One call's side of the conversation with its runner. After the call ends or is aborted, it says nothing more. */
export class CallSession implements Call {
  readonly request: CallRequest;
  readonly environment: CallEnvironment;
  readonly #hear: (message: FromCall) => void;
  readonly #controller = new AbortController();
  readonly #mailbox = new Mailbox();
  readonly #waiters = { stored: new Map<string, Waiter>(), answer: new Map<string, Waiter>() };
  readonly #cleanUps = new Set<() => void>();
  readonly #readers = new Set<() => void>();
  /** Steps that began after the last question. An earlier one may itself be waiting for that answer. */
  readonly #busySteps = new Set<object>();
  /** Every step in progress. */
  readonly #steps = new Set<{ isAction: boolean }>();
  /** A step often returns right after it has paid. Its spending waits for that, so that one commit stores both. */
  #heldSpend: FromCall | undefined;
  #saidIdle = false;
  #stopping: (StopRequest & { spends: number }) | undefined;
  #ended: SignalboxError | 'returned' | undefined;

  constructor(request: CallRequest, hear: (message: FromCall) => void, environment: CallEnvironment) {
    this.request = request;
    this.environment = environment;
    this.#hear = hear;
    for (const signal of request.inbox) this.#mailbox.add(signal);
    if (request.stop) this.tell(request.stop);
  }

  get abortSignal(): AbortSignal {
    return this.#controller.signal;
  }

  get hasEnded(): boolean {
    return this.#ended !== undefined;
  }

  tell(message: ToCall): void {
    if (this.#ended) return;
    switch (message.type) {
      case 'abort':
        return this.#end(toError(message.reason));
      case 'stop':
        this.#stopping = { ...message, spends: 0 };
        if (message.graceMs > 0)
          this.onEnd(this.environment.clock.setTimer(message.graceMs, () => this.#stop()));
        return this.#stopUnlessReturning();
      case 'signal':
        this.#mailbox.add(message.signal);
        return this.#readers.values().next().value?.();
      default:
        this.#waiters[message.type]
          .get(message.name)
          ?.resolve(message.type === 'answer' ? message.answer : null);
        this.#waiters[message.type].delete(message.name);
        this.#stopUnlessReturning();
    }
  }

  say(message: FromCall): void {
    if (this.#ended) return;
    this.#sayHeldSpend();
    if (endsCall(message)) this.#end('returned');
    if (message.type === 'spend' && this.#steps.size > 0) {
      this.#heldSpend = message;
      afterMicrotasks(() => this.#sayHeldSpend());
    } else this.#hear(message);
    if (message.type === 'ask') this.#busySteps.clear();
    if (message.type === 'ask' || message.type === 'accept') {
      this.#saidIdle = false;
      this.#sayIfIdle();
    }
    // One more payment may be for work that was already done. A second is new work.
    if (message.type === 'spend' && this.#stopping && !this.#stopping.waitFor && ++this.#stopping.spends > 1)
      this.#stop();
  }

  /** For a listener of `onEnd`, which has a last thing to say about a model call. */
  sayAfterEnd(message: NoReply): void {
    this.#hear(message);
  }

  /** Says something, and resolves with the runner's reply to it. */
  exchange(message: FromCall, reply: 'stored' | 'answer', name: string): Promise<Json> {
    return new Promise((resolve, reject) => {
      this.throwIfEnded();
      this.#waiters[reply].set(name, { resolve, reject });
      this.say(message);
    });
  }

  /** Ends the call from within, while its function is still running. */
  fail(error: SignalboxError): void {
    if (this.#ended) return;
    const { code, message, retryable } = error;
    this.#end(error);
    this.#hear({ type: 'failed', error: { code, message }, retryable });
  }

  /** Returns a function to call when the step has ended. A call that must stop gets a promise that rejects when it has. */
  beginStep(isAction: boolean): (() => void) | Promise<never> {
    if (this.#stopping && !this.#awaitsStep) this.#stop();
    this.throwIfEnded();
    if (this.#stopping) return new Promise((_resolve, reject) => this.onEnd(() => reject(this.endReason)));
    const step = { isAction };
    this.#steps.add(step);
    this.#busySteps.add(step);
    if (this.#saidIdle) this.say({ type: 'idle', idle: false });
    this.#saidIdle = false;
    return () => {
      this.#steps.delete(step);
      if (this.#busySteps.delete(step)) this.#sayIfIdle();
      this.#stopUnlessReturning();
    };
  }

  /** Runs `work` once it is certain that this process still holds the run. Usually that is at once. */
  whileHeld<Value>(work: () => Value): Value | Promise<Awaited<Value>> {
    this.throwIfEnded();
    const renewal = this.environment.lease?.renewIfStale();
    if (!renewal) return work();
    const confirmed = renewal.catch((error) => this.#lose(toReason(error, 'aborted')));
    return confirmed.then(() => this.whileHeld(work)) as Promise<Awaited<Value>>;
  }

  /** The store is always the root team's. `use` must be safe to repeat, because it is tried again through an outage. */
  useStore<Value>(use: (store: Store) => Promise<Value>): Promise<Value> {
    const { team, lease } = this.environment;
    const attempt = async () => this.whileHeld(() => use(team.store));
    return lease ? lease.retry(attempt) : attempt();
  }

  /** Each signal wakes the reader that has waited longest. Returns a function that removes this one. */
  onSignal(reader: () => void): () => void {
    this.#readers.add(reader);
    return () => this.#readers.delete(reader);
  }

  takeSignals(): RoutedSignal[] {
    return clone(this.#mailbox.take());
  }

  /** Calls `cleanUp` when the call ends, however it does. Returns a function that removes it. */
  onEnd(cleanUp: () => void): () => void {
    this.#cleanUps.add(cleanUp);
    return () => this.#cleanUps.delete(cleanUp);
  }

  throwIfEnded(): void {
    if (this.#ended) throw this.endReason;
  }

  #sayHeldSpend(): void {
    const spend = this.#heldSpend;
    this.#heldSpend = undefined;
    if (spend) this.#hear(spend);
  }

  /** The function first gets to go on as far as it can, because it may ask again or begin a step. */
  #sayIfIdle(): void {
    if (this.#waiters.answer.size === 0) return;
    afterMicrotasks(() => {
      if (this.#saidIdle || this.#waiters.answer.size === 0 || this.#busySteps.size > 0) return;
      this.#saidIdle = true;
      this.say({ type: 'idle', idle: true });
    });
  }

  /** A function that needs nothing more from outside returns before this looks, however many promises that takes. */
  #stopUnlessReturning(): void {
    // Without `waitFor`, a call with time of its own may use all of it.
    if (!this.#stopping || (this.#stopping.graceMs > 0 && !this.#stopping.waitFor)) return;
    afterMicrotasks(() => this.#waiters.stored.size === 0 && !this.#awaitsStep && this.#stop());
  }

  /** Whether a step is in progress that the request to stop lets finish. */
  get #awaitsStep(): boolean {
    const { waitFor, graceMs = 0 } = this.#stopping ?? {};
    return (
      waitFor !== undefined &&
      graceMs > 0 &&
      [...this.#steps].some(({ isAction }) => isAction || waitFor === 'steps')
    );
  }

  #stop(): void {
    if (this.#stopping) this.#lose(this.#stopping.reason);
  }

  #lose(reason: Reason): void {
    if (this.#ended) return;
    this.#end(toError(reason));
    this.#hear({ type: 'lost' });
  }

  #end(how: SignalboxError | 'returned'): void {
    this.#sayHeldSpend();
    this.#ended = how;
    if (how !== 'returned') this.#controller.abort(how);
    for (const waiters of Object.values(this.#waiters))
      for (const { reject } of waiters.values()) reject(this.endReason);
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  get endReason(): SignalboxError {
    return this.#ended instanceof SignalboxError
      ? this.#ended
      : new SignalboxError('aborted', 'The function has returned already.');
  }
}

/** An abort rejects what a function was waiting for. If it had stopped waiting, that is not an unhandled rejection. */
export function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
