import type { Action } from '../../machines/outcome.js';
import { SignalboxError } from '../../values/error.js';
import { clone, type Json, toJson } from '../../values/json.js';
import type { ExecuteArgs } from '../functions.js';
import type { CallSession } from './session.js';

/**
 * Direct access to what is stored for one delegation. It is internal. The model specialist needs it because
 * `step` and `ask` cannot tell what happened before a deploy without also starting new work.
 */
export interface Records {
  /** What an earlier call of `execute` stored under a step's key. */
  read(key: string): Json | undefined;
  /** What an earlier call of `execute` asked under a question's key. */
  readQuestion(key: string): { text: string; data?: Json } | undefined;
  /** Stores a value under a step's key. It is not an action, and has no span. */
  write(key: string, value: unknown): Promise<void>;
  /** Lists an action that has already happened elsewhere. */
  addAction(key: string, action: Action): Promise<void>;
}

const RECORDS = Symbol.for('xstate-signalbox.records');

/** The hidden member of `execute`'s arguments that {@link recordsOf} reads. */
export function offerRecords(session: CallSession): { [RECORDS]: () => Records } {
  return { [RECORDS]: () => createRecords(session) };
}

export function recordsOf(args: ExecuteArgs & { [RECORDS]?: () => Records }): Records {
  const records = args[RECORDS]?.();
  if (records) return records;
  const message =
    "A model specialist's execute needs the arguments that a run gave. Pass them on whole: { ...args }.";
  throw new SignalboxError('invalid-options', message, { retryable: false });
}

function createRecords(session: CallSession): Records {
  const steps = new Map(session.request.steps);
  const questions = new Map(session.request.asked);
  return {
    read: (key) => clone(steps.get(key)),
    readQuestion: (key) => clone(questions.get(key)),
    async write(name, value) {
      await session.exchange({ type: 'step', name, value: toJson(value, name, 'output') }, 'stored', name);
    },
    async addAction(name, action) {
      await session.exchange({ type: 'action', name, action: clone(action) }, 'stored', name);
    },
  };
}
