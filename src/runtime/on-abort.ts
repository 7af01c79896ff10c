const waiting = new WeakMap<EventTarget, Set<() => void>>();

function tellAll(this: EventTarget): void {
  for (const listener of waiting.get(this) ?? []) listener();
}

/**
 * Calls `listener` when the signal fires, or at once if it has. Returns a function that removes it.
 * Runs that share a signal share one listener on it, since Node warns of a leak at the eleventh.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  const listeners = waiting.get(signal) ?? new Set();
  waiting.set(signal, listeners.add(listener));
  signal.addEventListener('abort', tellAll);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) signal.removeEventListener('abort', tellAll);
  };
}
