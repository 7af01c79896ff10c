import type { Route } from './route.js';

/** The limits of a route. */
export interface Envelope {
  /** Delegations in one plan. */
  maxDelegations: number;
  /** Accepted plans on this route. */
  maxRounds: number;
  /** Signals in a round, not counting urgent or suppressed ones. */
  maxSignals: number;
  /** Specialists that one signal may reach. */
  maxRecipients: number;
}

export type Envelopes = Record<Route, Envelope>;

/** Overrides of envelope numbers, by route. */
export type EnvelopeOverrides = { [Name in Route]?: Partial<Envelope> };

export const defaultEnvelopes: Envelopes = {
  fast: { maxDelegations: 3, maxRounds: 1, maxSignals: 8, maxRecipients: 1 },
  standard: { maxDelegations: 8, maxRounds: 3, maxSignals: 48, maxRecipients: 2 },
  deep: { maxDelegations: 32, maxRounds: 6, maxSignals: 256, maxRecipients: 32 },
};

export function resolveEnvelopes(overrides: EnvelopeOverrides = {}): Envelopes {
  const resolve = (route: Route): Envelope => {
    const pick = (field: keyof Envelope) => overrides[route]?.[field] ?? defaultEnvelopes[route][field];
    return {
      maxDelegations: pick('maxDelegations'),
      maxRounds: pick('maxRounds'),
      maxSignals: pick('maxSignals'),
      maxRecipients: pick('maxRecipients'),
    };
  };
  return { fast: resolve('fast'), standard: resolve('standard'), deep: resolve('deep') };
}

/** Only the deep route allows a signal to `'all'`. */
export const allowsBroadcast = (route: Route): boolean => route === 'deep';

/** Only the deep route arbitrates conflicts that are not blocking. */
export const arbitratesEveryConflict = (route: Route): boolean => route === 'deep';
