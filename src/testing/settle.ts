import { hasWaitingTurns, nextTask } from '../runtime/event-loop.js';

/** Resolves when no run has anything left to do by itself. On the memory store a run does no I/O, so it is then idle. */
export async function settle(): Promise<void> {
  do await nextTask();
  while (hasWaitingTurns());
}
