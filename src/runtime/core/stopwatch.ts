/** Counts time by the journal's timestamps, so that a replay arrives at the same reading. */
export class Stopwatch {
  #counted = 0;
  #since: number | undefined;

  start(at: number): void {
    this.#since ??= at;
  }

  stop(at: number): void {
    this.#counted = this.read(at);
    this.#since = undefined;
  }

  read(at: number): number {
    return this.#counted + (this.#since === undefined ? 0 : at - this.#since);
  }
}
