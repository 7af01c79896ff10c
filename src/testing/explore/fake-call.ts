import type { DigestArgs, ExecuteArgs, SynthesizeArgs, Toolkit } from '../../runtime/functions.js';
import type { Signal } from '../../signals/signal.js';
import type { TeamFunction } from '../script/replace-functions.js';

/** The arguments of any of a team's functions. */
export type FakeCallArgs = Toolkit & Partial<ExecuteArgs & DigestArgs & SynthesizeArgs>;

/** What a function has done. Restarted after a crash or a wait, it does the same again, as real code would. */
export interface CallHistory {
  sent: Signal[];
  asked: string[];
}

export const keyOf = ({ idempotencyKey, attempt }: Toolkit): string => `${idempotencyKey}#${attempt}`;

/** One call of a scripted function, which stays open until the exploration moves it. */
export class FakeCall {
  readonly replaced: TeamFunction;
  readonly args: FakeCallArgs;
  readonly result: Promise<unknown>;
  readonly #history: CallHistory;
  #resolve: (value: unknown) => void = () => {};
  #ended = false;
  #asking = 0;

  constructor(replaced: TeamFunction, args: FakeCallArgs, history: CallHistory) {
    this.replaced = replaced;
    this.args = args;
    this.#history = history;
    this.result = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    for (const signal of history.sent) args.send?.(signal);
    for (const key of history.asked) this.#ask(key);
  }

  get label(): string {
    const path = this.args.path.join(' > ');
    if (this.replaced.name === 'execute') return `"${path}"`;
    return path ? `${this.replaced.name} of "${path}"` : this.replaced.name;
  }

  /** The same for a call that is restarted, and another for a retry. */
  get key(): string {
    return keyOf(this.args);
  }

  get hasEnded(): boolean {
    return this.#ended;
  }

  get isOpen(): boolean {
    return !this.#ended && !this.args.abortSignal.aborted;
  }

  /** It is not waiting for a person. */
  get canMove(): boolean {
    return this.isOpen && this.#asking === 0;
  }

  end(value: unknown): void {
    this.#ended = true;
    this.#resolve(value);
  }

  send(signal: Signal): void {
    this.#history.sent.push(signal);
    this.args.send?.(signal);
  }

  ask(): void {
    const key = `question-${this.#history.asked.length}`;
    this.#history.asked.push(key);
    this.#ask(key);
  }

  #ask(key: string): void {
    this.#asking++;
    const done = () => this.#asking--;
    this.args.ask(key, { text: 'May this go on?' }).then(done, done);
  }
}
