import { COORDINATOR, EVERYONE } from '../signals/signal.js';

const MAX_LENGTH = 128;

/** Starts the id of each effect's actor. Effects and specialists share a parent, so their ids must not clash. */
export const EFFECT_PREFIX = 'effect:';

/**
 * Returns why a text cannot be an id, or `undefined` if it can. An id is used as a signal's address and as an
 * actor's name.
 */
export function flawInId(id: string): string | undefined {
  if (id.length === 0 || id.length > MAX_LENGTH) return `must have 1 to ${MAX_LENGTH} characters`;
  if (id !== id.trim() || /\p{Cc}/u.test(id))
    return 'must have no control characters, and no space at either end';
  if ([COORDINATOR, EVERYONE, '__proto__'].includes(id)) return 'is reserved';
  if (id.startsWith('#') || id.startsWith(EFFECT_PREFIX))
    return `must not start with "#" or "${EFFECT_PREFIX}"`;
  return undefined;
}
