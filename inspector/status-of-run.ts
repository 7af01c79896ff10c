import type { RunStatus, RunSummary } from '../src/runtime/store/store.js';

/** A store that has no `search` cannot tell whether a run is stalled. */
export type ShownRun = RunSummary & { stalled?: boolean };

export type ShownStatus = RunStatus | 'stalled';

/** The status that people read. A store calls a run `running` even when no process holds it. */
export const statusOfRun = ({ status, stalled }: ShownRun): ShownStatus => (stalled ? 'stalled' : status);
