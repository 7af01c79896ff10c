import type { Line } from '../../machines/host.js';
import { Mailbox } from '../../signals/mailbox.js';
import type { RoutedSignal } from '../../signals/signal.js';
import { SignalboxError } from '../../values/error.js';
import { clone, type Json } from '../../values/json.js';
import type { Clock } from '../clock.js';
import type { Around, CallInfo } from '../functions.js';
import { afterGathering } from '../host/run-loop.js';
import type { Call, CallRequest, FromCall, ToCall } from '../host/site.js';
import type { TeamDefinition } from '../team-definition.js';

/** What a call needs that is not JSON. */
export interface Workplace {
  /** The root team. */
  team: TeamDefinition;
  context: unknown;
  clock: Clock;
  around?: Around | undefined;
  /** The effect's actor, when the machines run in this process. */
  line?: Line;
}

interface Waiter {
  resolve(value: Json): void;
  reject(error: unknown): void;
}

/** One call's end of the conversation with its host. After the call ends or is aborted, it says nothing more. */
export class CallSession implements Call {
  readonly request: CallRequest;
  readonly workplace: Workplace;
  call: CallInfo | undefined;
  readonly #hear: (message: FromCall) => void;
  // Most calls never look at their abort signal or wait on the host, so these are made on demand.
  #controller: AbortController | undefined;
  #waiters: Map<string, Waiter> | undefined;
  #cleanUps: Set<(reason: SignalboxError) => void> | undefined;
  #mailbox: Mailbox | undefined;
  #readers: Set<() => void> | undefined;
  #openSteps = 0;
  /** The open steps that began after the last question, and so cannot be waiting for an answer themselves. */
  #freeSteps: Set<object> | undefined;
  #over: SignalboxError | 'returned' | undefined;

  constructor(request: CallRequest, hear: (message: FromCall) => void, workplace: Workplace) {
    this.request = request;
    this.workplace = workplace;
    this.#hear = hear;
    for (const signal of request.inbox) this.tell({ type: 'signal', signal });
  }

  get abortSignal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#over instanceof SignalboxError) this.#controller.abort(this.#over);
    return this.#controller.signal;
  }

  get inStep(): boolean {
    return this.#openSteps > 0;
  }

  /** Each signal wakes the reader that has waited longest. Returns a function that takes this one back. */
  onSignal(reader: () => void): () => void {
    this.#readers ??= new Set();
    this.#readers.add(reader);
    return () => this.#readers?.delete(reader);
  }

  takeSignals(): RoutedSignal[] {
    return clone(this.#mailbox?.take() ?? []);
  }

  /** Returns a function to call when the step has ended. */
  beginStep(): () => void {
    const step = {};
    this.#openSteps++;
    if (this.#freeSteps?.add(step).size === 1) this.say({ type: 'busy', busy: true });
    return () => {
      this.#openSteps--;
      if (this.#freeSteps?.delete(step) && this.#freeSteps.size === 0)
        this.say({ type: 'busy', busy: false });
    };
  }

  /** While other answers are awaited, the run would wait again before it had heard what follows from this one. */
  accept(name: string): void {
    this.throwIfOver();
    if (this.#waiters?.size) {
      const end = this.beginStep();
      afterGathering(() => afterGathering(end));
    }
    this.say({ type: 'accept', name });
  }

  noteQuestion(): void {
    if (this.#freeSteps?.size) this.say({ type: 'busy', busy: false });
    this.#freeSteps = new Set();
  }

  say(message: FromCall): void {
    if (this.#over) return;
    if (message.type === 'done' || message.type === 'failed') this.#end('returned');
    this.#hear(message);
  }

  /** Ends the call from within, while its function is still running. */
  fail(error: SignalboxError): void {
    if (this.#over) return;
    const { code, message, retryable } = error;
    this.#end(error);
    this.#hear({ type: 'failed', error: { code, message }, retryable });
  }

  /** Says something, and resolves with the host's reply to it. */
  exchange(message: FromCall, reply: 'stored' | 'answer', name: string): Promise<Json> {
    return new Promise((resolve, reject) => {
      this.throwIfOver();
      this.#waiters ??= new Map();
      this.#waiters.set(`${reply}:${name}`, { resolve, reject });
      this.say(message);
    });
  }

  tell(message: ToCall): void {
    if (this.#over) return;
    if (message.type === 'abort') {
      this.#end(
        new SignalboxError(message.reason.code === 'timeout' ? 'timeout' : 'aborted', message.reason.message),
      );
    } else if (message.type === 'signal') {
      this.#mailbox ??= new Mailbox();
      this.#mailbox.add(message.signal);
      this.#readers?.values().next().value?.();
    } else {
      const key = `${message.type}:${message.name}`;
      this.#waiters?.get(key)?.resolve(message.type === 'answer' ? message.answer : null);
      this.#waiters?.delete(key);
    }
  }

  /** Calls `cleanUp` when the call ends, however it does. Returns a function that takes it back. */
  onEnd(cleanUp: (reason: SignalboxError) => void): () => void {
    this.#cleanUps ??= new Set();
    this.#cleanUps.add(cleanUp);
    return () => this.#cleanUps?.delete(cleanUp);
  }

  throwIfOver(): void {
    if (this.#over) throw this.#reason;
  }

  #end(how: SignalboxError | 'returned'): void {
    this.#over = how;
    if (how !== 'returned') this.#controller?.abort(how);
    for (const waiter of this.#waiters?.values() ?? []) waiter.reject(this.#reason);
    for (const cleanUp of this.#cleanUps ?? []) cleanUp(this.#reason);
  }

  get #reason(): SignalboxError {
    return this.#over instanceof SignalboxError
      ? this.#over
      : new SignalboxError('aborted', 'The function has returned already.');
  }
}

/** An abort rejects what a function was waiting for. If it had stopped waiting, that is no unhandled rejection. */
export function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
