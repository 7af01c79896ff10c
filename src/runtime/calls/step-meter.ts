import { addUsage, type Usage } from '../../values/usage.js';
import type { Clock } from '../clock.js';
import type { StepDetails } from '../core/entry.js';

/**
 * Times the steps of one function, and shares out what it spends during them. `spend` does not name a step, so
 * steps that overlap take the payments in order, one each, and the last to end takes the rest.
 */
export class StepMeter {
  readonly #clock: Clock;
  readonly #payments: Usage[] = [];
  #inProgress = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  spend(usage: Usage): void {
    if (this.#inProgress > 0) this.#payments.push(usage);
  }

  /** Returns a function that ends the measuring. It gives the same reading each time. */
  start(): () => Pick<StepDetails, 'ms' | 'usage'> {
    const startedAt = this.#clock.now();
    let reading: Pick<StepDetails, 'ms' | 'usage'> | undefined;
    this.#inProgress++;
    return () => {
      if (reading) return reading;
      const payments = this.#payments.splice(0, --this.#inProgress > 0 ? 1 : Infinity);
      reading = { ms: Math.max(0, this.#clock.now() - startedAt) };
      if (payments.length > 0) reading.usage = payments.reduce(addUsage);
      return reading;
    };
  }
}
