import { SERIOUS, type Symptom } from './find-symptoms.js';
import type { Suspect } from './rank-origins.js';

export interface Verdict {
  summary: string;
  /** The best guess. Null when there is no symptom, or only minor errors that come and go throughout. */
  origin: string | null;
  /** True only if the origin clearly changed, and is well ahead of every other service. */
  sure: boolean;
}

/** How many times the runner-up's score the leader needs. */
const LEAD = 2;

/**
 * A ranking always has a leader, even in healthy logs, so this decides how far to trust it.
 * `changed` holds the services whose specialists are confident that a fault of their own began.
 */
export function judgeOrigin(ranking: Suspect[], symptoms: Symptom[], changed: string[]): Verdict {
  const [first, second] = ranking;
  if (!first) {
    return {
      summary: 'No service shows errors, missing steps, slowness or silence.',
      origin: null,
      sure: false,
    };
  }
  if (symptoms.every(({ since, weight }) => since === undefined && weight < SERIOUS)) {
    return {
      summary: 'No origin was found: the errors are minor, and none has a clear start.',
      origin: null,
      sure: false,
    };
  }

  const origin = first.service;
  const unsure = (doubt: string): Verdict => {
    const others = ranking.slice(1, 4).map(({ service }) => service);
    const alternatives = others.length > 0 ? ` Look at ${others.join(', ')} too.` : '';
    return {
      summary: `Not sure: ${doubt}. The best guess is ${origin}.${alternatives}`,
      origin,
      sure: false,
    };
  };
  if (!symptoms.some(({ isNew }) => isNew)) return unsure('no service clearly changed during these logs');
  if (!changed.includes(origin)) return unsure(`the logs of ${origin} show no clear fault of its own`);
  if (second && first.score < LEAD * second.score) return unsure(`${second.service} is close behind`);
  return { summary: `The likely origin is ${origin}.`, origin, sure: true };
}
