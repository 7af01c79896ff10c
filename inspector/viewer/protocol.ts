import type { RunEvent } from '../../src/machines/run-event.js';
import type { RunKey } from '../../src/recall/knowledge.js';
import type { ShownRun } from '../status-of-run.js';

/** The list holds the newest runs. An older one opens by its address. */
export const LISTED_RUNS = 500;

/** The latest progress text of a delegation or a coordinator. */
export interface Progress {
  path: string[];
  text: string;
}

/** The reply to each poll of a run. */
export interface RunUpdate {
  summary: ShownRun;
  /** Only the events that the page does not have yet. */
  events: RunEvent[];
  progress: Progress[];
}

export function toFragment({ runId, scope }: { runId: string; scope?: string }): string {
  return `#${new URLSearchParams({ run: runId, ...(scope && { scope }) })}`;
}

export function fromFragment(fragment: string): RunKey | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const runId = fields.get('run');
  return runId ? { runId, scope: fields.get('scope') ?? '' } : undefined;
}
