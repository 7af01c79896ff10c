/** `npx` and `npm run` pass on the signal that the terminal has already sent, so one Ctrl-C can come twice. */
const REPEAT_WINDOW_MS = 1000;

/** Resolves at the first of these signals. A later one ends the process at once. */
export function untilInterrupted(signals: NodeJS.Signals[] = ['SIGINT', 'SIGTERM']): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      for (const signal of signals) setTimeout(() => process.off(signal, stop), REPEAT_WINDOW_MS).unref();
      resolve();
    };
    for (const signal of signals) process.on(signal, stop);
  });
}
