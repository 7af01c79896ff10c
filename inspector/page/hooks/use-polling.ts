import { useEffect, useRef, useState } from 'react';
import { IDLE_POLL_MS } from '../../viewer/protocol.js';
import { type Fields, read } from '../model/api.js';

/** A slow read is repeated less often: the page rests this many times as long as the read took, up to a limit. */
const REST = { factor: 4, longestMs: 5000 };

/** The last value is kept when the server stops answering. */
export interface Polled<Value> {
  value?: Value;
  problem?: string;
}

/**
 * Calls `fetchNext` again after the delay that `pause` returns, and stops when `pause` returns `undefined`. It starts
 * again when `subject` changes, and shows the old value until the new one comes.
 */
export function usePolling<Value>(
  subject: string,
  fetchNext: (last: Value | undefined) => Promise<Value>,
  pause: (value: Value, tookMs: number) => number | undefined,
): Polled<Value> {
  const [polled, setPolled] = useState<Polled<Value>>({});
  const latest = useRef({ fetchNext, pause });
  latest.current = { fetchNext, pause };
  useEffect(() => {
    let timer: number | undefined;
    let stopped = false;
    async function poll(last?: Value) {
      const startedAt = performance.now();
      const next = await latest.current.fetchNext(last).then(
        (value) => ({ value, problem: undefined }),
        (error: Error) => ({ value: last, problem: error.message }),
      );
      if (stopped) return;
      setPolled((old) => {
        const value = next.value === undefined ? old.value : next.value;
        return old.value === value && old.problem === next.problem ? old : { value, problem: next.problem };
      });
      const tookMs = performance.now() - startedAt;
      const wait = next.problem === undefined ? latest.current.pause(next.value, tookMs) : IDLE_POLL_MS;
      if (wait !== undefined) timer = window.setTimeout(poll, wait, next.value);
    }
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [subject]);
  return polled;
}

/** An unchanged value keeps its identity, so that nothing is drawn again. */
export const unlessSame = <Value>(last: Value | undefined, next: Value): Value =>
  last !== undefined && JSON.stringify(last) === JSON.stringify(next) ? last : next;

/** Reads a route once, again whenever `version` changes, and every second while `live`. */
export function useRead<Value>(
  name: string,
  fields: Fields = {},
  { live = false, version = '' }: { live?: boolean; version?: string | number } = {},
): Polled<Value> {
  return usePolling<Value>(
    JSON.stringify([name, fields, live, version]),
    async (last) => unlessSame(last, await read<Value>(name, fields)),
    (_value, tookMs) =>
      live ? Math.max(IDLE_POLL_MS, Math.min(REST.factor * tookMs, REST.longestMs)) : undefined,
  );
}
