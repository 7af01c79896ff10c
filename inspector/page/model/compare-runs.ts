import type { Digest } from '../../../src/digest/digest.js';
import { formatValue } from './format.js';
import type { Work } from './read-lanes.js';
import type { Run } from './read-run.js';

/** What became of one of the root team's delegations in a fork. */
export interface Compared {
  id: string;
  before?: Work;
  after?: Work;
  fate: 'kept' | 'edited' | 'redone' | 'new' | 'not run';
}

export function compareRuns(origin: Run, fork: Run): Compared[] {
  const lastWorks = ({ works }: Run) =>
    new Map(works.filter(({ path }) => path.length === 1).map((work) => [work.path[0] as string, work]));
  const [befores, afters] = [lastWorks(origin), lastWorks(fork)];
  return [...new Set([...befores.keys(), ...afters.keys()])].map((id) => {
    const [before, after] = [befores.get(id), afters.get(id)];
    return { id, before, after, fate: fateOf(before, after) };
  });
}

function fateOf(before: Work | undefined, after: Work | undefined): Compared['fate'] {
  if (!after) return 'not run';
  if (after.result?.reused) return 'kept';
  if (!before) return 'new';
  return changedFields(before, after).length > 0 ? 'edited' : 'redone';
}

/** The fields in which two delegations' digests differ. */
export function changedFields(before: Work, after: Work): { name: string; before: string; after: string }[] {
  const old = fieldsOf(before.accepted.digest);
  return Object.entries(fieldsOf(after.accepted.digest))
    .map(([name, text]) => ({ name, before: old[name] ?? '', after: text }))
    .filter((field) => field.before !== field.after);
}

const fieldsOf = ({ handoff, ...digest }: Digest): Record<string, string> => ({
  Problem: digest.problemStatement,
  Criteria: digest.acceptanceCriteria.join('\n'),
  Known: digest.recalledContext,
  Decisions: digest.decisions.join('\n'),
  Deliverable: handoff.deliverable,
  For: handoff.to,
  Inputs: handoff.inputs?.join(', ') ?? '',
});

export function resultOf({ result }: Work): string {
  const unmet = result?.unmet?.map((criterion) => `Unmet: ${criterion}`) ?? [];
  return [formatValue(result?.output), result?.error?.message, ...unmet].filter(Boolean).join('\n');
}
