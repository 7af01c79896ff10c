import type { RunKey } from '../../recall/knowledge.js';
import { clearRealTimeout, nextTurn, setRealTimeout } from '../event-loop.js';
import type { RunControls } from '../runner/backend.js';
import type { Store, StoredCommand } from './store.js';

/** A run that this process has opened. */
export interface HeldRun extends RunKey {
  team: string;
  controls: RunControls;
  /** Resolves when the run has let go of its lease. */
  closed: Promise<void>;
}

const COMMAND_POLL_MS = 250;

export const nameOfRun = ({ scope, runId }: RunKey): string => `${scope.length}:${scope}${runId}`;

const byStore = new WeakMap<Store, HeldRuns>();

/** The runs of one store that this process holds. One query fetches the stored commands of them all. */
export class HeldRuns {
  readonly #store: Store;
  readonly #runs = new Set<HeldRun>();
  /** The teams that are being drained, each with its deadline. */
  readonly #drains = new Map<string, number>();
  readonly #drainedAt = new Map<string, number>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  static of(store: Store): HeldRuns {
    if (!byStore.has(store)) byStore.set(store, new HeldRuns(store));
    return byStore.get(store) as HeldRuns;
  }

  private constructor(store: Store) {
    this.#store = store;
  }

  /** Returns a function that removes the run again. */
  add(run: HeldRun): () => void {
    this.#runs.add(run);
    this.#suspendIfDraining(run);
    this.#schedulePoll();
    return () => {
      this.#runs.delete(run);
      if (this.#runs.size > 0) return;
      clearRealTimeout(this.#timer);
      this.#timer = undefined;
    };
  }

  deliver(commands: StoredCommand[]): void {
    if (commands.length === 0) return;
    const names = new Set(commands.map(nameOfRun));
    for (const run of [...this.#runs].filter((held) => names.has(nameOfRun(held))))
      for (const command of commands)
        if (nameOfRun(command) === nameOfRun(run)) run.controls.command(command);
  }

  /** Suspends a team's runs, and any that start meanwhile. Resolves when none is left, and `until` has resolved. */
  async drain(team: string, timeoutMs: number, until: Promise<void>): Promise<void> {
    const ofTeam = () => [...this.#runs].filter((run) => run.team === team);
    this.#drains.set(team, performance.now() + timeoutMs);
    for (const run of ofTeam()) this.#suspendIfDraining(run);
    // A run that was started a moment ago has yet to be opened.
    await Promise.all([until, nextTurn()]);
    while (ofTeam().length > 0) await Promise.all(ofTeam().map(({ closed }) => closed));
    this.#drains.delete(team);
    this.#drainedAt.set(team, performance.now());
  }

  /** Whether a drain of the team has been in progress at or after `time`, a reading of `performance.now`. */
  hasDrainedSince(team: string, time: number): boolean {
    return this.#drains.has(team) || (this.#drainedAt.get(team) ?? -Infinity) >= time;
  }

  #suspendIfDraining({ team, controls }: HeldRun): void {
    const deadline = this.#drains.get(team);
    if (deadline !== undefined) controls.suspend(Math.max(0, deadline - performance.now()));
  }

  #schedulePoll(): void {
    const { commands } = this.#store;
    if (!commands || this.#timer !== undefined || this.#runs.size === 0) return;
    const timer = setRealTimeout(async () => {
      const runs = [...this.#runs].map(({ scope, runId }) => ({ scope, runId }));
      // A poll that fails is made up for by the next.
      this.deliver(await commands.list({ runs }).catch(() => []));
      if (this.#timer === timer) this.#timer = undefined;
      this.#schedulePoll();
    }, COMMAND_POLL_MS);
    this.#timer = timer;
    // Listening for commands is no reason to keep a process alive.
    timer.unref?.();
  }
}
