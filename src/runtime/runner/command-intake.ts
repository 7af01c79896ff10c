import { SignalboxError } from '../../values/error.js';
import { type Json, toJson } from '../../values/json.js';
import type { Core } from '../core/core.js';
import type { Entry, EntryBody } from '../core/entry.js';
import type { StoredCommand } from '../store/store.js';
import { readAppEvent, refusal } from './read-app-event.js';

/** What a run's handle stores. These are also events of `team.logic`. */
export type RunCommand =
  | { type: 'question.answer'; id: string; answer: Json }
  | { type: 'run.steer'; text: string }
  | { type: 'run.cancel' };

export const isCancel = ({ command }: StoredCommand): boolean =>
  (command as RunCommand).type === 'run.cancel';

/** Decides what the journal gets for an input from the app, so that each is taken once. */
export class CommandIntake {
  readonly #core: Core;
  readonly #taken = new Set<string>();

  constructor(core: Core) {
    this.#core = core;
  }

  /** Hears each entry that is applied, in a replay too. */
  note(entry: Entry): void {
    if ('commandId' in entry && entry.commandId) this.#taken.add(entry.commandId);
  }

  /** An answer has to wait while an earlier answer to its question is being checked. */
  mustWait({ id, command }: StoredCommand): boolean {
    const given = command as RunCommand;
    return (
      given.type === 'question.answer' && !this.#taken.has(id) && this.#core.questions.isChecking(given.id)
    );
  }

  /** Nothing if the journal has the command already. */
  entryForCommand({ id, command }: StoredCommand): EntryBody | undefined {
    const entry = this.#taken.has(id) ? undefined : this.entryFor(readAppEvent(command as RunCommand));
    return entry && ({ ...entry, commandId: id } as EntryBody);
  }

  /** The entry itself, its refusal, or nothing for an answer that the run has already. */
  entryFor(entry: EntryBody): EntryBody | undefined {
    try {
      if (entry.type === 'steer') this.#checkSize(entry.text);
      return entry.type !== 'answer' || this.#core.questions.isNew(entry.id, entry.answer)
        ? entry
        : undefined;
    } catch (error) {
      if (!(error instanceof SignalboxError)) throw error;
      return refusal(error, entry.type === 'answer' ? entry.id : undefined);
    }
  }

  #checkSize(text: string): void {
    const earlier = this.#core.contextAt('', [])?.assignment.task.corrections ?? [];
    toJson([...earlier, text], 'corrections', 'ticket');
  }
}
