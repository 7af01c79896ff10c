// Taken at import, so that a test's fake timers cannot stop a run. Browsers have no `setImmediate`.
const setTask: (run: () => void) => unknown = globalThis.setImmediate ?? globalThis.setTimeout;

/** For polling a store, which goes by real time too. */
export const { setTimeout: setRealTimeout, clearTimeout: clearRealTimeout } = globalThis;

/** How long runs may keep the event loop to themselves. A short run is never interrupted, however slow the machine. */
const SLICE = { ms: 10, turns: 24 };

let waiting: (() => void)[] = [];
let slice: { start: number; turns: number; ended: Promise<void> } | undefined;
let serving = false;

/** Resolves after timers and I/O have had their turn. */
export const nextTask = (): Promise<void> => new Promise((resolve) => setTask(resolve));

/** Calls `run` once every promise that can settle without a timer or I/O has, however long its chain. */
export function afterMicrotasks(run: () => void): void {
  const { nextTick = setTask } = globalThis.process ?? {};
  queueMicrotask(() => nextTick(run));
}

/**
 * All runs of a process take turns, in order. On the memory store and SQLite nothing else would make them yield,
 * and timers, signals and lease renewals would wait until every run had ended.
 */
export function nextTurn(): Promise<void> {
  const turn = new Promise<void>((resolve) => waiting.push(resolve));
  if (!serving) void serve();
  return turn;
}

export const hasWaitingTurns = (): boolean => serving;

async function serve(): Promise<void> {
  serving = true;
  while (waiting.length > 0) {
    const round = waiting;
    waiting = [];
    // In a crowd, time alone decides: that many turns can take far longer than a slice.
    const leastTurns = round.length > SLICE.turns ? 1 : SLICE.turns;
    for (const grant of round) {
      if (slice && slice.turns >= leastTurns && performance.now() - slice.start >= SLICE.ms)
        await slice.ended;
      slice ??= { start: performance.now(), turns: 0, ended: nextTask().then(endSlice) };
      slice.turns++;
      grant();
      // The run does its work here, so that the next check counts that time.
      await undefined;
    }
  }
  serving = false;
}

function endSlice(): void {
  slice = undefined;
}
