import type { RunEvent } from '../machines/run-event.js';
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
