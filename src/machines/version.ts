/**
 * A journal replays only if the charts decide as they did when it was written. So each `start` and `resume` entry
 * records the version of the charts, and a changed decision asks `hasChange` which way to go.
 *
 * To change a decision: raise this number, name the change below, and keep the old branch for older versions.
 */
export const CHART_VERSION = 2;

/** The first version with each change. */
const CHANGES = {
  /** The root hears `run.idle` as soon as nothing moves. Before, a `wait` or `stop` entry said so. */
  idleIsDerived: 2,
  /** A round arbitrates at most `maxSignals` conflicts that block nothing. Before, it arbitrated them all. */
  arbitrationIsCapped: 2,
  /** A text output is also reported as `output.delta`. */
  outputIsStreamed: 2,
};

export const hasChange = (version: number, change: keyof typeof CHANGES): boolean =>
  version >= CHANGES[change];
