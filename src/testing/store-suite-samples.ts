import type { Digest } from '../digest/digest.js';
import type { RunEvent } from '../machines/run-event.js';
import type { StoredEntry } from '../recall/knowledge.js';
import type { Batch, NewRun } from '../runtime/store/store.js';

export const newRun = (runId: string, scope = 'acme', createdAt = 1000): NewRun => ({
  runId,
  scope,
  team: 'review',
  title: 'Can 4.2 ship?',
  createdAt,
});

const event = (seq: number): RunEvent => ({
  type: 'run.resumed',
  team: 'suite',
  runId: 'r',
  seq,
  at: 2000 + seq,
  path: [],
});
export const batch = (...seqs: number[]): Batch => ({
  entries: seqs.map((seq) => ({ type: 'sample', nested: { seq } })),
  events: seqs.map(event),
});
export const run = newRun('r');

export const digestOf = (problemStatement: string): Digest => ({
  problemStatement,
  acceptanceCriteria: ['Names one cause'],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'reader', deliverable: 'A finding' },
});

export const storedEntry = (
  runId: string,
  ticket: string,
  { key = 'k', team = 'ops', createdAt = 1000 } = {},
): StoredEntry => ({
  key,
  team,
  entry: {
    kind: 'from-plan',
    runId,
    ticket,
    digest: digestOf(ticket),
    approach: `reader was asked for ${key}`,
    learnings: { status: 'done', passes: 1, unmet: [], superseded: false },
    createdAt,
  },
});
