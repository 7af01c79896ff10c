import * as z from 'zod/mini';
import { checkShape } from '../values/check-shape.js';
import { SignalboxError, toReason } from '../values/error.js';
import { clone, isRecord } from '../values/json.js';
import { Core } from './core/core.js';
import type { Entry } from './core/entry.js';
import { RECORDING_FORMAT, RECORDING_VERSION, type Recording } from './export-run.js';
import { migrateEntries } from './store/read-journal.js';
import type { JournalEntry } from './store/store.js';

/** A recording that replays, with its entries in today's format. */
export interface CheckedRecording extends Omit<Recording, 'entries' | 'origin'> {
  entries: Entry[];
  origin?: CheckedRecording;
}

const typed = z.array(z.looseObject({ type: z.string(), at: z.number() })).check(z.minLength(1));
const recordingSchema = z.object({
  version: z.int().check(z.gte(1)),
  run: z.object({ runId: z.string(), scope: z.string(), team: z.string(), status: z.string() }),
  entries: typed,
  events: typed,
});

/** Throws `invalid-recording` for one that is damaged or of a newer version. The message calls it `name`. */
export function readRecording(value: unknown, name: string): CheckedRecording {
  const refuse = (problem: string) => new SignalboxError('invalid-recording', `${name} ${problem}`);
  if (!isRecord(value) || value.format !== RECORDING_FORMAT)
    throw refuse('is not a recording. Make one with exportRun() or `signalbox export`.');
  if (typeof value.version === 'number' && value.version > RECORDING_VERSION)
    throw refuse(
      `has version ${value.version}, and this release reads up to version ${RECORDING_VERSION}. Upgrade xstate-signalbox.`,
    );
  const { flaws } = checkShape(recordingSchema, value, 'it');
  if (flaws) throw refuse(`is damaged: ${flaws[0]?.message}`);

  const { origin: given, ...recording } = clone(value) as unknown as Recording;
  const origin = given && readRecording(given, `${name} has an origin that`);
  const core = new Core().start();
  try {
    const entries = migrateEntries(recording.entries as JournalEntry[], recording.run);
    for (const entry of entries) core.apply(entry);
    const { status } = recording.run;
    const hasEnded = status !== 'running' && status !== 'waiting';
    if (hasEnded && (core.outcome?.status !== status || recording.events.at(-1)?.type !== 'run.finished'))
      throw new Error(`It does not lead to the run's status, "${status}".`);
    return { ...recording, entries, ...(origin && { origin }) };
  } catch (error) {
    const { code, message } = toReason(error, '');
    throw refuse(code === 'unsupported-format' ? `cannot be read. ${message}` : `is damaged. ${message}`);
  } finally {
    core.root?.stop();
  }
}
