import { explainMissingPeer } from '../../values/optional-peer.js';

let sdk: typeof import('ai') | undefined;

/** The module is kept because each `import()` resolves its name again, which is slow under a loader such as tsx. */
export async function loadSdk() {
  sdk ??= await import('ai').catch(
    explainMissingPeer({ neededBy: 'xstate-signalbox/ai', install: 'ai (ai@6 on Node 20)' }),
  );
  return sdk;
}
