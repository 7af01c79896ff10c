import { Core } from '../../src/runtime/core/core.js';
import { migrateEntries } from '../../src/runtime/store/read-journal.js';

/** The events that a stored journal gives when it is replayed with none of the team's code. */
export function replayJournal(entries) {
  const core = new Core().start();
  return migrateEntries(entries, { runId: 'golden' }).flatMap((entry) => core.apply(entry).events);
}
