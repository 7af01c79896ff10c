import { type Digest, digestToText } from '../../../src/digest/digest.js';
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
  return briefOf(before.accepted.digest) === briefOf(after.accepted.digest) ? 'redone' : 'edited';
}

export function briefOf(digest: Digest): string {
  const { to, inputs = [] } = digest.handoff;
  return `${digestToText(digest)}\n\nFor ${to}${inputs.length > 0 ? `, with ${inputs.join(', ')}` : ''}`;
}

export function resultOf({ result }: Work): string {
  const unmet = result?.unmet?.map((criterion) => `Unmet: ${criterion}`) ?? [];
  return [formatValue(result?.output), result?.error?.message, ...unmet].filter(Boolean).join('\n');
}
