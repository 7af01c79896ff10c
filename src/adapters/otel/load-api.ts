import { explainMissingPeer } from '../../values/optional-peer.js';

export type Api = typeof import('@opentelemetry/api');

export const loadApi = (): Promise<Api> =>
  import('@opentelemetry/api').catch(
    explainMissingPeer({ neededBy: 'xstate-signalbox/otel', install: '@opentelemetry/api' }),
  );
