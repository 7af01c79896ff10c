import { explainMissingPeer } from '../../values/optional-peer.js';

export const loadSdk = () =>
  import('ai').catch(
    explainMissingPeer({ neededBy: 'xstate-signalbox/ai', install: 'ai (ai@6 on Node 20)' }),
  );
