import { setTimeout as sleep } from 'node:timers/promises';
import { IDLE_POLL_MS } from './protocol.js';

/** A page that has been silent for this long counts as closed. A busy machine can hold one up for seconds. */
const SILENCE_MS = 5000;

/** Notes when a page last polled a run that had not ended, so that the server can give it the outcome before it stops. */
export function trackFollowers() {
  let followedAt = -Infinity;
  let polledAt = -Infinity;
  return {
    notePoll(isOpen: boolean): void {
      polledAt = performance.now();
      if (isOpen) followedAt = polledAt;
    },

    /** Resolves once the pages have had time to poll again, and one of them has. */
    async awaitLastPoll(): Promise<void> {
      const now = performance.now();
      const deadline = followedAt + SILENCE_MS;
      let hasPolled = false;
      // The round after a poll is for other pages, and for that poll's reply to arrive.
      while (!hasPolled && performance.now() < deadline) {
        hasPolled = polledAt > now;
        await sleep(hasPolled ? IDLE_POLL_MS : 50);
      }
      followedAt = -Infinity;
    },
  };
}
