/** Why a {@link SignalboxError} was thrown. Later releases may add codes. */
export type ErrorCode =
  | 'invalid-team'
  | 'invalid-task'
  | 'invalid-options'
  | 'invalid-signal'
  | 'invalid-json'
  | 'invalid-output'
  | 'invalid-answer'
  | 'invalid-question'
  | 'invalid-usage'
  | 'invalid-key'
  | 'invalid-recording'
  | 'digest-refused'
  | 'unrecorded-action'
  | 'limit-exceeded'
  | 'duplicate-key'
  | 'unknown-question'
  | 'already-answered'
  | 'run-ended'
  | 'team-changed'
  | 'thread-busy'
  | 'unsupported-store'
  | 'run-exists'
  | 'run-not-found'
  | 'run-locked'
  | 'wrong-team'
  | 'journal-mismatch'
  | 'unsupported-format'
  | 'not-a-store'
  | 'store-failed'
  | 'missing-dependency'
  | 'aborted'
  | 'timeout'
  | (string & {});

const brand = Symbol.for('xstate-signalbox.error');

/** The one class of error that Signalbox throws. `instanceof` holds across two installed copies. */
export class SignalboxError extends Error {
  override readonly name = 'SignalboxError';
  readonly code: ErrorCode;
  /** `false` tells the runtime that trying the specialist again cannot help, whatever its `maxRetries`. */
  readonly retryable: boolean;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; retryable?: boolean } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.retryable = options.retryable ?? true;
    Object.defineProperty(this, brand, { value: true });
  }

  /** @internal */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && brand in value;
  }
}

/** A failure as plain data: why a delegation or a run did not complete. */
export interface Reason {
  code: string;
  message: string;
}

const MAX_MESSAGE = 4000;

/**
 * Turns any thrown value into plain data, and never throws. The code is `fallbackCode` unless it is a
 * `SignalboxError`.
 */
export function toReason(thrown: unknown, fallbackCode: string): Reason {
  const code = thrown instanceof SignalboxError ? thrown.code : fallbackCode;
  return { code, message: messageOf(thrown).slice(0, MAX_MESSAGE) };
}

function messageOf(thrown: unknown): string {
  try {
    if (typeof thrown !== 'object' || thrown === null) return String(thrown);
    if ('message' in thrown && typeof thrown.message === 'string') return thrown.message || String(thrown);
    return JSON.stringify(thrown) ?? String(thrown);
  } catch {
    return 'A value that cannot be printed was thrown.';
  }
}
