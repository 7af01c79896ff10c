import type { AnyEventObject } from 'xstate';
import { stop } from '../../machines/coordinator-context.js';
import { parseSignal } from '../../signals/parse-signal.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { toJson } from '../../values/json.js';
import type { EntryBody } from '../core/entry.js';

export const CANCELLED = stop('cancelled', 'cancelled', 'The caller cancelled the run.');

/** The journal entry for an event that the app sent. An invalid event gives a `refused` entry. */
export function readAppEvent(event: AnyEventObject): EntryBody {
  try {
    switch (event.type) {
      case 'run.cancel':
        return { type: 'stop', stop: CANCELLED };
      case 'run.steer':
        return { type: 'steer', text: readCorrection(event.text) };
      case 'question.answer':
        return { type: 'answer', id: String(event.id), answer: toJson(event.answer, 'answer', 'output') };
      case 'signal.attention':
      case 'signal.escalation':
        return { type: 'signal', key: '', signal: parseSignal(event) };
      default:
        throw new SignalboxError(
          'invalid-signal',
          `An app may send attention and escalation signals, but not ${event.type}.`,
        );
    }
  } catch (error) {
    return refusal(error, event.type === 'question.answer' ? String(event.id) : undefined);
  }
}

export function readCorrection(text: unknown): string {
  if (typeof text === 'string' && text.trim()) return toJson(text, 'The correction', 'ticket') as string;
  throw new SignalboxError('invalid-task', 'A correction must be text that is not empty.');
}

export const refusal = (error: unknown, questionId?: string): EntryBody => ({
  type: 'refused',
  error: toReason(error, 'invalid-signal'),
  questionId,
});
