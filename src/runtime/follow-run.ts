import type { Outcome } from '../machines/outcome.js';
import type { RunEvent } from '../machines/run-event.js';
import { SignalboxError } from '../values/error.js';
import type { PreparedRun } from './prepare-run.js';

/**
 * A run's events as an async iterable. The run starts with the iteration and does not wait for its reader.
 * Leaving the loop early cancels it, so that nothing outlives its last listener.
 */
export async function* streamEvents(
  prepare: () => PreparedRun,
  drive: (run: PreparedRun) => Promise<unknown>,
): AsyncGenerator<RunEvent, void> {
  const run = prepare();
  const leaving = new AbortController();
  const unread: RunEvent[] = [];
  let wake = () => {};
  let ended = false;

  run.abortSignals.push(leaving.signal);
  run.listeners.push((event) => {
    unread.push(event);
    wake();
  });
  const running = drive(run);
  const settled = running.then(end, end);
  function end() {
    ended = true;
    wake();
  }

  try {
    while (!ended || unread.length > 0) {
      if (unread.length > 0) yield* unread.splice(0);
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
    await running;
  } finally {
    leaving.abort();
    await settled;
  }
}

/**
 * Only the function that asked holds an answer's schema, so a bad answer shows once the run has been
 * resumed. It is still the caller's mistake: the run waits again on the same question, and the call rejects.
 */
export async function rejectBadAnswers(
  run: PreparedRun,
  drive: (run: PreparedRun) => Promise<Outcome>,
): Promise<Outcome> {
  const refusals: string[] = [];
  run.listeners.push(
    (event) => event.type === 'input.refused' && event.questionId && refusals.push(event.error.message),
  );
  const outcome = await drive(run);
  if (outcome.status === 'waiting' && refusals.length > 0)
    throw new SignalboxError('invalid-answer', refusals.join(' '));
  return outcome;
}
