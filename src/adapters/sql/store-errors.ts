import type { RunKey } from '../../recall/knowledge.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';

const nameOf = ({ runId, scope }: RunKey) => `The run "${runId}"${scope ? ` in the scope "${scope}"` : ''}`;

export const runExists = (run: RunKey) =>
  new SignalboxError('run-exists', `${nameOf(run)} exists already. Resume it, or choose another runId.`);

export const runLocked = (run: RunKey) =>
  new SignalboxError(
    'run-locked',
    `${nameOf(run)} is being driven by another caller, which holds its lease.`,
  );

export const leaseLost = (run: RunKey) =>
  new SignalboxError('run-locked', `${nameOf(run)} is no longer leased to this caller.`);

export const newerFormat = (store: string, found: number, known: number) =>
  new SignalboxError(
    'unsupported-format',
    `${store} is a store of format ${found}, and this release reads up to format ${known}. Upgrade xstate-signalbox.`,
  );

/**
 * Errors that trying again cannot fix. Of Postgres, the classes for unsupported features, bad data, broken
 * constraints, a wrong password, a missing database, schema or right, and exceeded limits.
 * Any other error may be a lost connection, a restart or a failover.
 */
const PERMANENT =
  /^((0A|22|23|28|3D|3F|42|54)[0-9A-Z]{3}$|SQLITE_(CORRUPT|NOTADB|TOOBIG|CONSTRAINT)|ERR_ENCODING_INVALID)/;

const isPermanent = (error: unknown) => isRecord(error) && PERMANENT.test(String(error.code));

/** A driver's error as ours. One of ours stays as it is. */
export function storeFailed(store: string, cause: unknown): SignalboxError {
  if (cause instanceof SignalboxError) return cause;
  // A refused connection to a host with several addresses has no message of its own.
  const { message } = toReason(cause instanceof AggregateError ? cause.errors[0] : cause, 'store-failed');
  return new SignalboxError('store-failed', `${store} failed: ${message}`, {
    cause,
    retryable: !isPermanent(cause),
  });
}
