import type { Clock } from '../clock.js';

/** A clock that moves more than this between two readings may have been set. */
const JUMP_MS = 1000;

/**
 * A run's timers and its time. A wall clock can jump, so a limit is reached when its timer fires, and never merely
 * because the clock shows a late time.
 */
export class Timers {
  readonly #clock: Clock;
  readonly #set = new Map<string, { left: number; fire(): void; cancel(): void }>();
  #lastReading: number | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  set(key: string, ms: number, fire: () => void): void {
    this.clear(key);
    if (ms <= 0) return fire();
    this.#set.set(key, { left: ms, fire, cancel: this.#clock.setTimer(ms, () => this.#fire(key)) });
  }

  clear(key: string): void {
    this.#set.get(key)?.cancel();
    this.#set.delete(key);
  }

  clearAll(): void {
    for (const key of this.#set.keys()) this.clear(key);
  }

  /** `skippedMs` is a jump forward: more time than a timer had left, and yet that timer has not fired. */
  read(): { now: number; skippedMs: number } {
    const now = this.#clock.now();
    const passed = now - (this.#lastReading ?? now);
    this.#lastReading = now;
    if (passed > JUMP_MS) {
      const jumped = [...this.#set.values()].some(({ left }) => passed > left + JUMP_MS);
      return { now, skippedMs: jumped ? passed : 0 };
    }
    // A timer cannot fire while a run keeps the event loop busy, so small steps are counted here as well.
    if (passed > 0) this.#count(passed);
    return { now, skippedMs: 0 };
  }

  #count(ms: number): void {
    for (const [key, timer] of this.#set) {
      timer.left -= ms;
      if (timer.left <= 0) this.#fire(key);
    }
  }

  #fire(key: string): void {
    const timer = this.#set.get(key);
    this.clear(key);
    timer?.fire();
  }
}
