import type { Rejection } from '../../src/digest/digest.js';
import type { RunEvent } from '../../src/machines/run-event.js';
import type { RunKey } from '../../src/recall/knowledge.js';
import type { Route } from '../../src/routes/route.js';
import type { TracedCall } from '../../src/runtime/read-calls.js';
import type { ShownRun } from '../status-of-run.js';

/** The list holds the newest runs. A search finds older ones. */
export const LISTED_RUNS = 500;

/** A conversation shows its newest turns. */
export const SHOWN_TURNS = 50;

/** The longest time between a page's polls of a run. */
export const IDLE_POLL_MS = 1000;

/** The team that the page can act with. A read-only viewer has none. */
export interface WorkbenchTeam {
  name: string;
  specialists: string[];
  /** The scope of a new run, unless the person names another. */
  scope: string;
  routes: Route[];
}

/** The latest progress text of a delegation or a coordinator. */
export interface Progress {
  path: string[];
  /** Its last few lines. */
  text: string;
}

/** The reply to each poll of a run. */
export interface RunUpdate {
  summary: ShownRun;
  /** Only the events that the page does not have yet. */
  events: RunEvent[];
  progress: Progress[];
}

/** What only the journal knows of one delegation, or of the root coordinator. */
export interface WorkDetails {
  /** The states that the specialist's machine has been in, ending in the current one. */
  states: string[];
  calls: TracedCall[];
}

/** One delegation of a run: the `nth` with this path, from 0. The empty path is the root coordinator. */
export interface WorkKey {
  path: string[];
  nth: number;
}

/** The gate's verdict on a fork that has not started, and the ids of the work that it would redo and keep. */
export interface ForkPreview {
  rejections: Rejection[];
  redone: string[];
  reused: string[];
}

export function toFragment({ runId, scope }: { runId: string; scope?: string }): string {
  return `#${new URLSearchParams({ run: runId, ...(scope && { scope }) })}`;
}

export function fromFragment(fragment: string): RunKey | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const runId = fields.get('run');
  return runId ? { runId, scope: fields.get('scope') ?? '' } : undefined;
}
