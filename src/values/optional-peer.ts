import { SignalboxError, toReason } from './error.js';

/** An optional peer dependency, as its error describes it. */
interface Peer {
  /** The feature that needs it. */
  neededBy: string;
  /** What follows `npm install`. */
  install: string;
}

/**
 * The `catch` handler for the `import()` of an optional peer. It throws `missing-dependency`.
 *
 * Peers load on first use, because a static import cannot explain its own failure. Write `.catch` directly
 * on the `import()`: bundlers such as esbuild accept an absent package only if they can see it handled.
 */
export function explainMissingPeer({ neededBy, install }: Peer): (cause: unknown) => never {
  return (cause) => {
    const [problem] = toReason(cause, '').message.split('\n');
    throw new SignalboxError(
      'missing-dependency',
      `${neededBy} could not load a package (${problem}). Install it: npm install ${install}`,
      { cause, retryable: false },
    );
  };
}
