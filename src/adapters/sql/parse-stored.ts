import { SignalboxError } from '../../values/error.js';

/** The value of a JSON column. */
export function parseStored<Value>(json: string): Value {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new SignalboxError('store-failed', 'The store is damaged: a record is no longer JSON.', {
      cause,
      retryable: false,
    });
  }
}
