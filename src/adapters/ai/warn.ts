/** Tells the developer of something that works, but probably not as they intend. */
export function warn(message: string): void {
  // Browsers and some edge runtimes have no `process`.
  if (typeof globalThis.process?.emitWarning === 'function') process.emitWarning(message, 'SignalboxWarning');
  else console.warn(message);
}
