import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { SignalboxError } from '../../values/error.js';
import { clearRealTimeout, setRealTimeout } from '../event-loop.js';
import type { PreparedRun } from '../prepare-run.js';
import { randomId } from '../random-id.js';
import type { RunCommand } from '../runner/command-intake.js';
import { EventFeed } from '../store/event-feed.js';
import { HeldRuns } from '../store/held-runs.js';
import { throwStoreFailure } from '../store/read-journal.js';
import { requireMember } from '../store/require-member.js';
import type { Store, StoredCommand } from '../store/store.js';

/** How a handle or a supervisor reaches a team's runs: in this process, or on Temporal. */
export interface RunDriver {
  /** The `Backend.name` of the runs that it drives. */
  readonly backend?: string;
  /** Takes a run and drives it until it ends or waits. Rejects with `run-locked` if somebody holds it. */
  drive(run: PreparedRun): Promise<Outcome>;
  /** Tells the holder of stored commands, if it can be reached. It never rejects. */
  deliver(commands: StoredCommand[]): Promise<void>;
}

/** How often a command that is not taken yet checks whether its run has lost its holder. */
const RETAKE_MS = { first: 100, longest: 1000 };

export const isLocked = (error: unknown): boolean =>
  error instanceof SignalboxError && error.code === 'run-locked';

interface Sending {
  store: Store;
  team: string;
  /** When the caller sent the command, by `performance.now`. */
  sentAt: number;
  driver: RunDriver;
  run: PreparedRun;
  /** The last event that the sender has read. */
  afterSeq: number;
  /** True when an event shows that the command has been taken. Throws if it shows that it never will be. */
  isTaken(event: RunEvent, commandId: string): boolean;
}

/**
 * Gets a command into a run's journal. If nobody holds the run, this process takes it, and the command is among
 * its first entries. Otherwise the command waits in the store for the holder. The stored events tell the result.
 */
export async function sendCommand(
  command: RunCommand,
  { store, team, sentAt, driver, run, afterSeq, isTaken }: Sending,
): Promise<void> {
  const commands = requireMember(store.commands, 'commands', 'Answering, steering or cancelling by a handle');
  const { scope, runId } = run;
  const stored: StoredCommand = { scope, runId, id: randomId(), command };
  const finished = new AbortController();
  let adding: Promise<void> | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const pause = (ms: number) => new Promise((resolve) => (timer = setRealTimeout(resolve, ms)));

  async function offer(): Promise<void> {
    for (let ms = RETAKE_MS.first; !finished.signal.aborted; ms = Math.min(2 * ms, RETAKE_MS.longest)) {
      // A process that is shutting down leaves the command to another.
      const outcome = HeldRuns.of(store).hasDrainedSince(team, sentAt)
        ? undefined
        : await driver
            .drive({ ...run, request: { resume: { answers: {}, commands: [stored] } } })
            .catch((error) => (isLocked(error) ? undefined : Promise.reject(error)));
      if (finished.signal.aborted) return;
      if (outcome?.reason?.code === 'store-failed')
        throw new SignalboxError('store-failed', outcome.reason.message);
      if (!outcome) {
        adding ??= commands.add(stored).catch(throwStoreFailure);
        await adding;
        await driver.deliver([stored]);
      }
      if (!finished.signal.aborted) await pause(ms);
    }
  }

  async function watch(): Promise<void> {
    const feed = EventFeed.of(store);
    for await (const event of feed.follow(
      { scope, runId, afterSeq },
      { abortSignal: finished.signal, pastWaits: true },
    ))
      if (isTaken(event, stored.id)) return;
  }

  try {
    await Promise.race([watch(), offer()]);
  } finally {
    finished.abort();
    clearRealTimeout(timer);
    // A command that is left behind is harmless if it was taken, because the journal has its id.
    await adding?.then(() => commands.remove(stored, stored.id)).catch(() => {});
  }
}
