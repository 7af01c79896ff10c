import { type Address, COORDINATOR, EVERYONE } from './signal.js';

/** The possible recipients of a signal, and the limit on their number. */
export interface AudienceRules {
  /** The delegation ids of the round. */
  peers: readonly string[];
  maxRecipients: number;
  /** Whether `to: 'all'` is allowed. Default `false`. */
  broadcast?: boolean;
}

/** The specialists that a signal reaches, or why it stays with the coordinator. */
export interface Audience {
  recipients: string[];
  held?: 'audience-too-wide' | 'unknown-recipient';
}

/** Selects the peers that a signal names. The sender and unknown ids are left out. */
export function selectAudience(signal: { from: string; to?: Address }, rules: AudienceRules): Audience {
  const { from, to = COORDINATOR } = signal;
  const addressed = typeof to === 'string' ? [to] : to;
  const toEveryone = addressed.includes(EVERYONE);
  const named = [...new Set(toEveryone ? rules.peers : addressed)].filter(
    (id) => id !== from && id !== COORDINATOR,
  );
  if ((toEveryone && !rules.broadcast) || named.length > rules.maxRecipients) {
    return { recipients: [], held: 'audience-too-wide' };
  }
  const recipients = toEveryone ? named : named.filter((id) => rules.peers.includes(id));
  return named.length > 0 && recipients.length === 0
    ? { recipients, held: 'unknown-recipient' }
    : { recipients };
}
