import { createParser } from 'eventsource-parser';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { backOff, type Connection, isRetryable, throwConnectionFailure } from './connection.js';

/** The server sends a comment every 15 seconds, so a connection that is silent for this long is broken. */
const SILENCE_MS = 45_000;

interface Following {
  after: number;
  abortSignal?: AbortSignal;
  /** How many connections in a row may fail. */
  maxFailures: number;
}

/** A run's events, each once and in order, until it ends or waits. It connects again from the last one that it has. */
export async function* followEvents(
  connection: Connection,
  runPath: string,
  { after, abortSignal, maxFailures }: Following,
): AsyncGenerator<RunEvent, void> {
  let cursor = after;
  let failures = 0;
  while (!abortSignal?.aborted) {
    try {
      for await (const events of readStream(connection, `${runPath}/events?after=${cursor}`, abortSignal)) {
        failures = 0;
        for (const event of events) {
          if (abortSignal?.aborted) return;
          cursor = event.seq;
          yield 'outcome' in event ? { ...event, outcome: completeOutcome(event.outcome) } : event;
        }
      }
      return;
    } catch (error) {
      if (abortSignal?.aborted) return;
      if (!isRetryable(error) || ++failures >= maxFailures) throw error;
      await backOff(failures, abortSignal);
    }
  }
}

/** The events in each piece of one response. Throws if the response stops before the server's last comment. */
async function* readStream(
  connection: Connection,
  path: string,
  abortSignal: AbortSignal | undefined,
): AsyncGenerator<RunEvent[], void> {
  const leaving = new AbortController();
  const leave = () => leaving.abort();
  const unlessSilent = <T>(waiting: Promise<T>) => {
    const timer = setTimeout(leave, SILENCE_MS);
    return waiting.finally(() => clearTimeout(timer));
  };
  abortSignal?.addEventListener('abort', leave);
  try {
    const { body } = await unlessSilent(
      connection.send(path, 'text/event-stream', { signal: leaving.signal }),
    );
    if (!body) return;
    const events: RunEvent[] = [];
    let isComplete = false;
    let comments = 0;
    const parser = createParser({
      onEvent: ({ data }) => events.push(JSON.parse(data)),
      onComment: (comment) => {
        comments++;
        isComplete ||= comment === 'end';
      },
    });
    const reader = body.pipeThrough(new TextDecoderStream(), { signal: leaving.signal }).getReader();
    while (!isComplete) {
      const { done, value } = await unlessSilent(reader.read()).catch(throwConnectionFailure);
      if (done) throwConnectionFailure('The stream stopped early.');
      parser.feed(value);
      // Even a stream that fails at once has the opening comment, so only what follows shows that it works.
      if (events.length > 0 || comments > 1) yield events.splice(0);
    }
  } finally {
    abortSignal?.removeEventListener('abort', leave);
    leave();
  }
}

export const noUsage = () => ({ inputTokens: 0, outputTokens: 0, totalTokens: 0, cost: 0 });

/** The server leaves these out for a caller without `inspect`. Code that was written for a local team expects them. */
function completeOutcome(outcome: Outcome): Outcome {
  const { results = [], conflicts = [], usage = noUsage() } = outcome;
  return { ...outcome, results, conflicts, usage };
}
