import { SignalboxError } from '../../values/error.js';

/** Returns an optional member of a store, or throws `unsupported-store` with its name. */
export function requireMember<Member>(member: Member | undefined, name: string, neededBy: string): Member {
  if (member !== undefined) return member;
  const message = `${neededBy} needs a store that has ${name}, and this store does not.`;
  throw new SignalboxError('unsupported-store', message, { retryable: false });
}
