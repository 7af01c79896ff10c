import type { Around } from './functions.js';

type Wrapper<Info> = (info: Info, next: () => Promise<unknown>) => Promise<unknown>;

function nest<Info>(outer: Wrapper<Info> | undefined, inner: Wrapper<Info> | undefined) {
  if (!outer || !inner) return outer ?? inner;
  return ((info, next) => outer(info, () => inner(info, next))) satisfies Wrapper<Info>;
}

/** A team's `around` wraps that of a run or a worker. Either may be missing. */
export function nestAround(outer: Around | undefined, inner: Around | undefined): Around | undefined {
  const both = nest(outer, inner);
  if (!both || !outer || !inner) return both;
  const spend: Around['spend'] = (usage, call) => {
    outer.spend?.(usage, call);
    inner.spend?.(usage, call);
  };
  return Object.assign(both, {
    step: nest(outer.step, inner.step),
    spend,
    start: outer.start ?? inner.start,
  });
}
