import { endsCall, type FromCall } from '../../../runtime/core/commands.js';
import type { Mail } from '../protocol.js';
import { INLINE_BYTES } from '../reference-codec.js';

/** A call that is over sooner than this never has to say where it is. */
const GREETING_MS = 100;
/** Each report is in the history, so each that holds only progress waits this much longer than the last. */
const PROGRESS_STEP_MS = 50;
const RETRY_MS = 500;
/** Leaves room for the report's address. */
const MAX_REST_BYTES = INLINE_BYTES - 1024;

type Unaddressed = Omit<Mail<FromCall>, 'call'>;

/** Sends what a call says to its workflow: in order, one report at a time, and each until it has arrived. */
export class Reporter {
  /** What was left to say when the call ended. No report is in flight by then. */
  readonly rest: Promise<Unaddressed>;
  readonly #send: (mail: Unaddressed) => Promise<void>;
  readonly #unsent: FromCall[] = [];
  #sent = 0;
  #progressReports = 0;
  #sentAt = 0;
  /** When the next report is due, even if there is nothing to say. */
  #greetAt = performance.now() + GREETING_MS;
  #retryAt = 0;
  #ended = false;
  #abandoned = false;
  #wake = () => {};

  constructor(send: (mail: Unaddressed) => Promise<void>) {
    this.#send = send;
    this.rest = this.#report();
  }

  say(message: FromCall): void {
    if (this.#ended) return;
    this.#unsent.push(message);
    this.#ended = endsCall(message);
    this.#wake();
  }

  /** Stops reporting. The workflow ignores `lost` from a call that it has aborted, and starts any other again. */
  abandon(): void {
    this.#abandoned = true;
    this.say({ type: 'lost' });
    this.#wake();
  }

  async #report(): Promise<Unaddressed> {
    while (!this.#mayReturn) {
      const wait = this.#dueAt() - performance.now();
      if (wait > 0) await this.#sleep(wait);
      else await this.#sendUnsent();
      // What a function says without waiting goes together, and with its result if that follows at once.
      await new Promise(setImmediate);
    }
    return { from: this.#sent, messages: this.#unsent };
  }

  /** A large result needs the store, and Temporal tries to encode a result only once. A report is tried again. */
  get #mayReturn(): boolean {
    return (
      this.#abandoned || (this.#ended && Buffer.byteLength(JSON.stringify(this.#unsent)) <= MAX_REST_BYTES)
    );
  }

  #dueAt(): number {
    const progressAt = this.#sentAt + this.#progressReports * PROGRESS_STEP_MS;
    const newsAt = this.#hasOnlyProgress ? progressAt : 0;
    return Math.max(this.#retryAt, Math.min(this.#greetAt, this.#unsent.length > 0 ? newsAt : Infinity));
  }

  get #hasOnlyProgress(): boolean {
    return this.#unsent.every(({ type }) => type === 'progress');
  }

  async #sendUnsent(): Promise<void> {
    const messages = this.#unsent.slice();
    if (this.#hasOnlyProgress) this.#progressReports++;
    try {
      await this.#send({ from: this.#sent, messages });
    } catch {
      this.#retryAt = performance.now() + RETRY_MS;
      return;
    }
    this.#unsent.splice(0, messages.length);
    this.#sent += messages.length;
    this.#sentAt = performance.now();
    this.#greetAt = Infinity;
  }

  #sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = ms === Infinity ? undefined : setTimeout(resolve, ms);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
