import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../../machines/run-event.js';
import { type PreparedRun, tellListeners } from '../../../runtime/prepare-run.js';
import type { Journal } from '../../../runtime/store/store.js';
import type { Feed, RunResult } from '../protocol.js';

const SHORTEST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;

/** Brings a workflow's events to a run's listeners, in order: progress from the workflow, the rest from the store. */
export class EventRelay {
  readonly #run: PreparedRun;
  readonly #journal: Journal;
  readonly #ask: (afterSeq: number) => Promise<Feed>;
  #seq = 0;

  constructor(run: PreparedRun, journal: Journal, ask: (afterSeq: number) => Promise<Feed>) {
    this.#run = run;
    this.#journal = journal;
    this.#ask = ask;
  }

  /** Polls until `signal` fires, less often while nothing happens. A poll that fails is made up for by the next. */
  async follow(signal: AbortSignal): Promise<void> {
    for (let pause = SHORTEST_PAUSE_MS; !signal.aborted && this.#run.listeners.length > 0; ) {
      await sleep(pause, undefined, { signal }).catch(() => {});
      const news = signal.aborted ? [] : await this.#poll().catch(() => []);
      if (!signal.aborted) this.#publish(news);
      pause = news.length > 0 ? SHORTEST_PAUSE_MS : Math.min(pause * 1.5, LONGEST_PAUSE_MS);
    }
  }

  /** Publishes what is left once the workflow has ended. The last event goes out whatever else has failed. */
  async finish({ after, upTo, last }: RunResult): Promise<void> {
    const from = Math.max(after, this.#seq);
    const stored = await this.#readStored(from, upTo).catch(() => []);
    const hasGaps = stored.length < upTo - from;
    const feed = hasGaps ? await this.#ask(from).catch(() => undefined) : undefined;
    this.#publish([...stored, ...(feed?.progress ?? []), last]);
  }

  async #poll(): Promise<RunEvent[]> {
    const { after, upTo, progress } = await this.#ask(this.#seq);
    const from = Math.max(after, this.#seq);
    return upTo - from > progress.length ? [...(await this.#readStored(from, upTo)), ...progress] : progress;
  }

  async #readStored(after: number, upTo: number): Promise<RunEvent[]> {
    const { scope, runId } = this.#run;
    return (await this.#journal.readEvents({ scope, runId }, after)).filter(({ seq }) => seq <= upTo);
  }

  #publish(events: RunEvent[]): void {
    this.#seq = events.sort((a, b) => a.seq - b.seq).at(-1)?.seq ?? this.#seq;
    tellListeners(this.#run, events);
  }
}
