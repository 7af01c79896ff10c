import type { Outcome, Question } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { RunDescription, RunHandle } from '../../runtime/handles/run-handle.js';
import type { TaskInput } from '../../runtime/prepare-run.js';
import type { RunOptions } from '../../runtime/run-options.js';
import { type Reason, SignalboxError } from '../../values/error.js';
import { backOff, type Connection, isRetryable } from './connection.js';
import { followEvents, noUsage } from './follow-events.js';

/** The run options that a request may set. The server decides the others. */
export interface HttpRunOptions extends Pick<RunOptions, 'thread' | 'route' | 'metadata'> {
  /**
   * Starting again with the same key gives the same run.
   * @default a new key
   */
  idempotencyKey?: string;
}

/** Where a run on a server stands. A run that has ended has its `output` and `reason` here too. */
export interface HttpRunDescription extends Omit<RunDescription, 'scope'> {
  /** `mayAnswer` says whether this caller may answer the question. */
  questions: (Question & { mayAnswer: boolean })[];
  output?: unknown;
  reason?: Reason;
}

/** A run on a server. It has the members of a local run's handle. */
export interface HttpRun<TeamOutcome = Outcome> extends Omit<RunHandle<TeamOutcome>, 'describe'> {
  describe(): Promise<HttpRunDescription>;
}

const START_TRIES = 4;
/** With the waits between them, these take about half a minute. */
const MAX_FAILURES = 12;
const OPTIONS = ['thread', 'route', 'metadata', 'idempotencyKey'];

/** `randomUUID` is absent from pages served without TLS. */
export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function pathOf(runId: string): string {
  // A URL cannot hold a segment that is only dots, and an empty one would name the list of runs.
  if (typeof runId === 'string' && !/^\.{0,2}$/.test(runId)) return `/runs/${encodeURIComponent(runId)}`;
  throw new SignalboxError('invalid-options', 'A run id must be text that is not empty, "." or "..".');
}

/** Returns the run's id. The key makes it safe to send the request again when its reply was lost. */
export async function startRun(
  connection: Connection,
  task: TaskInput | undefined,
  options: HttpRunOptions = {},
): Promise<string> {
  // Checked here, because a `context` must not leave the process.
  const [refused] =
    Object.entries(options).find(([name, value]) => value !== undefined && !OPTIONS.includes(name)) ?? [];
  if (refused)
    throw new SignalboxError(
      'invalid-options',
      `A run on a server takes no ${refused}. It takes ${OPTIONS.join(', ')}.`,
    );
  const { idempotencyKey = newKey(), ...fields } = options;
  const sending = { body: { task, ...fields }, headers: { 'idempotency-key': idempotencyKey } };
  for (let tries = 1; ; tries++) {
    try {
      return (await connection.json<{ runId: string }>('/runs', sending)).runId;
    } catch (error) {
      if (tries === START_TRIES || !isRetryable(error)) throw error;
      await backOff(tries);
    }
  }
}

export function attachRun(connection: Connection, runId: string): HttpRun {
  const path = pathOf(runId);
  const events: HttpRun['events'] = ({ after = 0, abortSignal } = {}) =>
    followEvents(connection, path, { after, abortSignal, maxFailures: MAX_FAILURES });
  const command = async (name: string, body: object) => {
    await connection.json(`${path}/${name}`, { body });
  };
  return {
    runId,
    events,
    async outcome() {
      let last: Extract<RunEvent, { outcome: unknown }> | undefined;
      for await (const event of events()) if ('outcome' in event) last = event;
      if (!last) throw new SignalboxError('invalid-response', "The run's events ended with no outcome.");
      return last.outcome;
    },
    async describe() {
      const { usage = noUsage(), ...description } = await connection.json<HttpRunDescription>(path);
      return { ...description, usage };
    },
    answer: (id, answer) => command('answers', { id, answer }),
    steer: (text) => command('steer', { text }),
    cancel: () => command('cancel', {}),
  };
}
