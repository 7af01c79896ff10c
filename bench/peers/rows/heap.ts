import type { Name } from '../contenders.ts';
import type { Row } from '../format-table.ts';
import type { Heap } from '../hold-runs.ts';
import { askProcess } from '../start-process.ts';

const LIMIT_KIB = 60;
const LIVE_RUNS = 10_000;
/** The others are only weighed, for which fewer will do. */
const LIVE_RUNS_OF_OTHERS = 1000;
/** The heap also drifts by a few hundred KiB, as V8 compiles code. */
const NOISE_BYTES = 64;
/** V8 would drop megabytes of idle bytecode while the heap is watched, which could hide a leak. */
const FLAGS = ['--expose-gc', '--no-flush-bytecode'];

const weigh = (name: Name, runs: number) => askProcess<Heap>('./hold-runs.ts', [name, String(runs)], FLAGS);
const kib = ({ bytesLive }: Heap) => `${(bytesLive / 1024).toFixed(1)} KiB`;

export async function heapRows(): Promise<Row[]> {
  const ours = await weigh('signalbox', LIVE_RUNS);
  const kept = ours.bytesKept ?? Number.NaN;
  const others: Row['others'] = {};
  // The plain loop is not here: its specialists are never at work together.
  for (const name of ['xstate', 'langgraph', 'mastra'] as const) {
    others[name] = kib(await weigh(name, LIVE_RUNS_OF_OTHERS));
  }
  return [
    {
      measure: 'Heap of a live run of 3, among 10,000',
      signalbox: kib(ours),
      target: { text: `≤ ${LIMIT_KIB} KiB`, met: ours.bytesLive <= LIMIT_KIB * 1024 },
      others,
    },
    {
      measure: "Heap kept a run, past the store's bound",
      signalbox: `${Math.round(kept)} B`,
      target: { text: `≤ ${NOISE_BYTES} B`, met: kept <= NOISE_BYTES },
    },
  ];
}
