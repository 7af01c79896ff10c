import { SignalboxError } from '../../values/error.js';

/** What one request, and one scope, may use. */
export interface HandlerLimits {
  /**
   * The size of a request's body.
   * @default 10 MB
   */
  bodyBytes?: number;
  /**
   * How many streams a scope may have open on this handler.
   * @default 100
   */
  streams?: number;
  /**
   * A scope with this many running runs, in any process, cannot start another or steer a waiting one. Waiting runs
   * do not count.
   * @default 50
   */
  runs?: number;
}

/** Keeps each scope within its limits. It holds nothing for an idle scope. */
export class ScopeLimits {
  readonly bodyBytes: number;
  readonly runs: number;
  readonly #streams: number;
  readonly #openStreams = new Map<string, number>();
  readonly #lastStart = new Map<string, Promise<unknown>>();

  constructor({ bodyBytes = 10 * 1024 * 1024, streams = 100, runs = 50 }: HandlerLimits = {}) {
    this.bodyBytes = bodyBytes;
    this.runs = runs;
    this.#streams = streams;
  }

  /** Counts a stream as open, and returns the function that counts it as closed. */
  openStream(scope: string): () => void {
    const open = this.#openStreams.get(scope) ?? 0;
    if (open >= this.#streams)
      throw new SignalboxError('too-many-streams', `The limit of ${this.#streams} open streams is reached.`);
    this.#openStreams.set(scope, open + 1);
    let isOpen = true;
    return () => {
      if (!isOpen) return;
      isOpen = false;
      const left = (this.#openStreams.get(scope) ?? 1) - 1;
      if (left > 0) this.#openStreams.set(scope, left);
      else this.#openStreams.delete(scope);
    };
  }

  /** A scope starts one run at a time. Otherwise a burst of requests would all see the same count of runs. */
  queueStart<T>(scope: string, start: () => Promise<T>): Promise<T> {
    const started = (this.#lastStart.get(scope) ?? Promise.resolve()).then(start);
    const settled: Promise<unknown> = started
      .catch(() => {})
      .then(() => this.#lastStart.get(scope) === settled && this.#lastStart.delete(scope));
    this.#lastStart.set(scope, settled);
    return started;
  }
}
