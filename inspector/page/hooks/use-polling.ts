import { useEffect, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import type { Chart } from '../../chart/read-chart.js';
import type { ShownRun } from '../../status-of-run.js';
import type { RunUpdate } from '../../viewer/protocol.js';

const LIVE_MS = 250;
const IDLE_MS = 1000;

/** The last value is kept when the server stops answering. */
export interface Polled<Value> {
  value?: Value;
  problem?: string;
}

async function ask<Value>(name: string, fields: Record<string, string> = {}): Promise<Value> {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  const response = await fetch(`/api/${name}?${new URLSearchParams({ ...fields, token })}`).catch(() => {
    throw new Error(
      'The viewer has stopped. To go on, run “signalbox inspect” and open the address that it prints.',
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Calls `read` again after the delay that `pause` returns, and stops when `pause` returns `undefined`. Both
 * functions must be the same on every render.
 */
function usePolling<Value>(
  read: (last: Value | undefined) => Promise<Value>,
  pause: (value: Value) => number | undefined,
): Polled<Value> {
  const [polled, setPolled] = useState<Polled<Value>>({});
  const [source] = useState({ read, pause });
  useEffect(() => {
    let timer: number | undefined;
    let stopped = false;
    async function poll(last?: Value) {
      const next = await source.read(last).then(
        (value) => ({ value, problem: undefined }),
        (error: Error) => ({ value: last, problem: error.message }),
      );
      if (stopped) return;
      setPolled((old) => (old.value === next.value && old.problem === next.problem ? old : next));
      const wait = next.problem === undefined ? source.pause(next.value) : IDLE_MS;
      if (wait !== undefined) timer = window.setTimeout(poll, wait, next.value);
    }
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [source]);
  return polled;
}

/** An unchanged value keeps its identity, so that nothing is drawn again. */
const unlessSame = <Value>(last: Value | undefined, next: Value): Value =>
  last !== undefined && JSON.stringify(last) === JSON.stringify(next) ? last : next;

export const useChart = () =>
  usePolling(
    () => ask<Chart>('chart'),
    () => undefined,
  );

export const useRuns = () =>
  usePolling<ShownRun[]>(
    async (last) => unlessSame(last, await ask('runs')),
    () => IDLE_MS,
  );

/** A run with all of its events so far. Only new ones are fetched. */
export const useRun = ({ runId, scope }: RunKey) =>
  usePolling<RunUpdate>(
    async (last) => {
      const after = String(last?.events.at(-1)?.seq ?? 0);
      const { summary, events, progress } = await ask<RunUpdate>('run', { run: runId, scope, after });
      return {
        summary: unlessSame(last?.summary, summary),
        events: last && events.length === 0 ? last.events : [...(last?.events ?? []), ...events],
        progress: unlessSame(last?.progress, progress),
      };
    },
    ({ summary: { status } }) =>
      status === 'running' ? LIVE_MS : status === 'waiting' ? IDLE_MS : undefined,
  );
