import { SignalboxError } from './error.js';

const KB = 1024;
const MB = 1024 * KB;

/** Sizes are UTF-8 bytes of JSON. */
export const sizeLimits = {
  ticket: MB,
  attachments: 64 * MB,
  digest: 16 * KB,
  metadata: 4 * KB,
  output: 4 * MB,
  recording: 256 * MB,
} as const;
export type SizeLimit = keyof typeof sizeLimits;

export const MAX_JSON_DEPTH = 64;
export const MAX_TEAM_DEPTH = 4;
export const MAX_DELEGATIONS = 256;
export const COORDINATOR_TIMEOUT_MS = 10 * 60_000;
export const SPECIALIST_TIMEOUT_MS = 30 * 60_000;

export function pastSizeLimit(what: string, limit: SizeLimit): SignalboxError {
  const bytes = sizeLimits[limit];
  const size = bytes >= MB ? `${bytes / MB} MB` : `${bytes / KB} kB`;
  return new SignalboxError('limit-exceeded', `${what} is past the ${limit} size limit of ${size}.`);
}
