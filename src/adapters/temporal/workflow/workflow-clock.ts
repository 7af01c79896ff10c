import { type CancellationScope, sleep } from '@temporalio/workflow';
import type { Clock } from '../../../runtime/clock.js';
import { shieldedScope } from './shielded-scope.js';

/** The server refuses a timer of centuries, and "no limit" is given as one. */
const LONGEST_MS = 365 * 24 * 3_600_000;

interface Timer {
  at: number;
  fire(): void;
}

/**
 * Workflow time. Every call has a timeout and few reach it, so they share one of Temporal's timers, set for the
 * earliest. The sandbox's `clearTimeout` is not used, since it can cancel another workflow's timer.
 */
export class WorkflowClock implements Clock {
  readonly #timers = new Set<Timer>();
  #alarm: { at: number; scope: CancellationScope } | undefined;

  now(): number {
    return Date.now();
  }

  setTimer(ms: number, fire: () => void): () => void {
    const timer = { at: this.now() + ms, fire };
    this.#timers.add(timer);
    this.#wakeBy(timer.at);
    return () => this.#timers.delete(timer);
  }

  #wakeBy(wanted: number): void {
    const at = Math.min(wanted, this.now() + LONGEST_MS);
    if (this.#alarm && this.#alarm.at <= at) return;
    this.#alarm?.scope.cancel();
    const alarm = { at, scope: shieldedScope() };
    this.#alarm = alarm;
    alarm.scope
      .run(() => sleep(Math.max(1, Math.ceil(at - this.now()))))
      .then(
        () => {
          if (this.#alarm === alarm) this.#alarm = undefined;
          this.#fireUpTo(Math.max(at, this.now()));
          if (this.#timers.size > 0) this.#wakeBy(Math.min(...[...this.#timers].map((timer) => timer.at)));
        },
        () => {},
      );
  }

  #fireUpTo(time: number): void {
    const due = [...this.#timers].filter(({ at }) => at <= time).sort((a, b) => a.at - b.at);
    for (const timer of due) if (this.#timers.delete(timer)) timer.fire();
  }
}
