import { SignalboxError } from '../../values/error.js';
import { groupBy } from '../../values/group-by.js';
import { contain } from '../contain.js';
import { clearRealTimeout, setRealTimeout } from '../event-loop.js';
import type { PreparedRun } from '../prepare-run.js';
import { nameOfRun } from '../store/held-runs.js';
import { eachRun } from '../store/list-runs.js';
import { readBackend } from '../store/read-journal.js';
import type { RunSummary, StoredCommand } from '../store/store.js';
import type { TeamDefinition } from '../team-definition.js';
import { isLocked, type RunDriver } from './send-command.js';

export interface RecoveryOptions {
  teams: { team: TeamDefinition; driver: RunDriver }[];
  /** The options with which a run goes on. */
  prepare(team: TeamDefinition, run: RunSummary): Promise<PreparedRun>;
  concurrency: number;
  onError(error: unknown, run?: RunSummary): unknown;
}

const SWEEP_MS = 500;
/** How long a run is left alone after an error that may go away. */
const RETRY_MS = 10_000;
/** These last until the code or the run changes. */
const LASTING_ERRORS = ['team-changed', 'journal-mismatch', 'unsupported-format'];

/** Looks for runs that need a holder, twice a second: those that have stalled, and those with a command that waits. */
export class Recovery {
  readonly #options: RecoveryOptions;
  readonly #inProgress = new Map<string, Promise<void>>();
  /** Runs that are left alone, as long as they stay unchanged and the time has not come. */
  #skipped = new Map<string, { updatedAt: number; until: number; seen: boolean }>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #sweeping: Promise<void>;
  #stopped = false;
  #isFailing = false;

  constructor(options: RecoveryOptions) {
    this.#options = options;
    this.#sweeping = this.#sweep();
  }

  /** Takes no more runs. Those that it has taken go on. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearRealTimeout(this.#timer);
    await this.#sweeping;
  }

  async #sweep(): Promise<void> {
    try {
      for (const { team, driver } of this.#options.teams) await this.#sweepTeam(team, driver);
      for (const [name, skipped] of this.#skipped) {
        if (!skipped.seen) this.#skipped.delete(name);
        skipped.seen = false;
      }
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) this.#report(error);
      this.#isFailing = true;
    }
    if (this.#stopped) return;
    this.#timer = setRealTimeout(() => {
      this.#sweeping = this.#sweep();
    }, SWEEP_MS);
  }

  async #sweepTeam(team: TeamDefinition, driver: RunDriver): Promise<void> {
    const { store, config } = team;
    const commands = (await store.commands?.list({ teams: [config.name] })) ?? [];
    await driver.deliver(commands);
    for (const waiting of groupBy(commands, nameOfRun)) {
      const [{ scope, runId }] = waiting;
      const run = await store.journal.find({ scope, runId });
      if (run?.status === 'waiting') this.#take(team, driver, run, waiting);
      else if (run?.status !== 'running')
        for (const command of waiting) await store.commands?.remove(command, command.id);
    }
    for await (const run of eachRun(store, { team: config.name, stalled: true }, 'supervise')) {
      if (this.#stopped || this.#inProgress.size >= this.#options.concurrency) {
        // The rest of the list was not read, so nothing is known of the runs that were skipped.
        for (const skipped of this.#skipped.values()) skipped.seen = true;
        return;
      }
      this.#take(
        team,
        driver,
        run,
        commands.filter((command) => nameOfRun(command) === nameOfRun(run)),
      );
    }
  }

  #take(team: TeamDefinition, driver: RunDriver, run: RunSummary, commands: StoredCommand[]): void {
    const name = `${team.config.name} ${nameOfRun(run)}`;
    const skipped = this.#skipped.get(name);
    if (skipped) skipped.seen = true;
    const isSkipped = skipped?.updatedAt === run.updatedAt && performance.now() < skipped.until;
    if (isSkipped || this.#inProgress.has(name) || this.#inProgress.size >= this.#options.concurrency) return;

    const skip = (ms: number) =>
      void this.#skipped.set(name, { updatedAt: run.updatedAt, until: performance.now() + ms, seen: true });
    const resume = async () => {
      if ((await readBackend(team.store.journal, run)) !== driver.backend) return skip(Infinity);
      const prepared = await this.#options.prepare(team, run);
      if (!this.#stopped)
        await driver.drive({ ...prepared, request: { resume: { answers: {}, commands, recovery: true } } });
    };
    const resuming = resume().catch((error) => {
      // Another supervisor was quicker, or on Temporal the run's workflow is alive.
      if (isLocked(error)) return skip(4 * SWEEP_MS);
      skip(error instanceof SignalboxError && LASTING_ERRORS.includes(error.code) ? Infinity : RETRY_MS);
      this.#report(error, run);
    });
    this.#inProgress.set(
      name,
      resuming.finally(() => this.#inProgress.delete(name)),
    );
  }

  #report(error: unknown, run?: RunSummary): void {
    if (!this.#stopped) contain(() => this.#options.onError(error, run))(undefined);
  }
}

export function logRecoveryError(error: unknown, run?: RunSummary): void {
  console.error(
    run
      ? `Signalbox could not resume the run ${JSON.stringify(run.runId)}:`
      : 'Signalbox could not look for stalled runs:',
    error,
  );
}
