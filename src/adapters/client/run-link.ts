import { fromCallback } from 'xstate';
import type { TeamCommand } from '../../machines/coordinator-events.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { TaskInput } from '../../runtime/prepare-run.js';
import { type Reason, SignalboxError, toReason } from '../../values/error.js';
import type { Json } from '../../values/json.js';
import { type Connection, pause } from './connection.js';
import { followEvents } from './follow-events.js';
import { attachRun, type HttpRun, type HttpRunOptions, pathOf, startRun } from './http-run.js';

/** The run that an actor shows. */
export interface LinkInput {
  task?: TaskInput;
  resume?: string;
  answers?: Record<string, Json>;
  abortSignal?: AbortSignal;
  /** They include an idempotency key, so an actor that is started again or restored finds the same run. */
  options: HttpRunOptions;
}

/** What the link tells its machine. */
export type LinkEvent =
  | { type: 'link.heard'; event: RunEvent }
  | { type: 'link.waiting' }
  | { type: 'link.refused'; error: Reason; questionId?: string }
  | { type: 'link.failed'; error: unknown };

/** A waiting run holds no connection, because a browser has few. This is how often it is checked. */
const WAITING_POLL_MS = 1000;

/** Starts or finds a run, follows it to its end, and sends it commands in order. */
export const runLink = (connection: Connection) =>
  fromCallback<TeamCommand, LinkInput>(({ input, receive, sendBack }) => {
    const tell: (event: LinkEvent) => void = sendBack;
    const stopped = new AbortController();
    let napping = new AbortController();
    const commands = { sent: 0, settled: 0 };

    async function open(): Promise<HttpRun> {
      const run = attachRun(
        connection,
        input.resume ?? (await startRun(connection, input.task, input.options)),
      );
      for (const [id, answer] of Object.entries(input.answers ?? {})) await run.answer(id, answer);
      return run;
    }

    async function follow({ runId }: HttpRun): Promise<void> {
      let after = 0;
      while (!stopped.signal.aborted) {
        const { settled } = commands;
        const following = { after, abortSignal: stopped.signal, maxFailures: Infinity };
        for await (const event of followEvents(connection, pathOf(runId), following)) {
          after = event.seq;
          tell({ type: 'link.heard', event });
        }
        // A command that settled during this read may have moved the run since.
        if (stopped.signal.aborted || commands.settled !== settled) continue;
        if (commands.sent === settled) tell({ type: 'link.waiting' });
        napping = new AbortController();
        await pause(WAITING_POLL_MS, napping.signal);
      }
    }

    const opening = open();
    opening.then(follow).catch((error) => tell({ type: 'link.failed', error }));

    let queue: Promise<unknown> = Promise.resolve();
    function enqueue(command: TeamCommand): void {
      commands.sent++;
      queue = queue
        .then(async () => sendCommand(await opening, command))
        .catch((error) => {
          const about = command.type === 'question.answer' && { questionId: command.id };
          tell({ type: 'link.refused', error: toReason(error, 'connection-failed'), ...about });
        })
        .then(() => {
          commands.settled++;
          napping.abort();
        });
    }
    receive(enqueue);

    // A signal that was persisted as JSON comes back as an empty object.
    const abortSignal = input.abortSignal instanceof AbortSignal ? input.abortSignal : undefined;
    const cancel = () => enqueue({ type: 'run.cancel' });
    if (abortSignal?.aborted) cancel();
    abortSignal?.addEventListener('abort', cancel);

    return () => {
      abortSignal?.removeEventListener('abort', cancel);
      stopped.abort();
      napping.abort();
    };
  });

function sendCommand(run: HttpRun, command: TeamCommand): Promise<void> {
  if (command.type === 'question.answer') return run.answer(command.id, command.answer);
  if (command.type === 'run.steer') return run.steer(command.text);
  if (command.type === 'run.cancel') return run.cancel();
  throw new SignalboxError('invalid-signal', `A run on a server takes no ${command.type}. Use run.steer.`);
}
